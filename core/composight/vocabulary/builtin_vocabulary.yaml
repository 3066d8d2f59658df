# The vocabulary of the model that needs no labels. The values of a group can be told apart
# in a photo and exclude each other; a near-synonym is an alias.
attributes:
  colour:
    pick: at-most-one
    values: [black, white, grey, silver, gold, beige, brown, red, maroon, orange, yellow, green,
             turquoise, blue, navy blue, purple, pink, multicoloured]
    applies_to: [fruit, vegetables, plants, pets, farm animals, wild animals, small animals,
                 tops, outerwear, other clothing, footwear, bags, soft accessories, accessories,
                 jewellery, cosmetics, furniture, textiles, tableware, containers, household,
                 fixtures, appliances, electronics, stationery, tools, toys, sports gear,
                 instruments, road vehicles, other vehicles, buildings]
  size:
    pick: at-most-one
    values: [small, large]
    applies_to: [pets, bags, containers, buildings]
  shape:
    pick: at-most-one
    values: [round, oval, square, rectangular, heart-shaped]
    applies_to: [accessories, jewellery, furniture, tableware, fixtures]
  age:
    pick: at-most-one
    values: [young, elderly]
    applies_to: [people, pets, farm animals, wild animals]
  condition:
    pick: at-most-one
    values: [new, old, broken, rusty, dirty]
    applies_to: [furniture, tableware, containers, household, fixtures, appliances, electronics,
                 tools, toys, sports gear, instruments, road vehicles, other vehicles, buildings]
  wear:
    pick: at-most-one
    values: [folded, wrinkled, torn, stained]
    applies_to: [tops, outerwear, other clothing, textiles]
  freshness:
    pick: at-most-one
    values: [fresh, unripe, ripe, spoiled, dried]
    applies_to: [fruit, vegetables]
  cut:
    pick: at-most-one
    values: [sliced, chopped, peeled]
    applies_to: [fruit, vegetables, meat and fish, bakery and dairy]
  cooking:
    pick: at-most-one
    values: [raw, boiled, fried, grilled, roasted]
    applies_to: [vegetables, meat and fish]
  decay:
    pick: at-most-one
    values: [mouldy, burnt]
    applies_to: [fruit, vegetables, meat and fish, bakery and dairy, dishes]
  temperature:
    pick: at-most-one
    values: [steaming, iced]
    applies_to: [drinks, dishes]
  growth:
    pick: at-most-one
    values: [blooming, wilted, potted]
    applies_to: [plants]
  fill:
    pick: at-most-one
    values: [empty, full]
    applies_to: [tableware, containers]
  opening:
    pick: at-most-one
    values: [open, closed]
    applies_to: [containers, fixtures]
  pose:
    pick: at-most-one
    values: [standing, sitting, sleeping, running, jumping, eating, swimming]
    applies_to: [people, pets, farm animals, wild animals]
  expression:
    pick: at-most-one
    values: [smiling, crying]
    applies_to: [people]
  weather:
    pick: at-most-one
    values: [sunny, cloudy, foggy, rainy, snowy, sunset, night]
    applies_to: [landscapes, outdoor places, buildings]
  crowd:
    pick: at-most-one
    values: [crowded, deserted]
    applies_to: [outdoor places]
  tidiness:
    pick: at-most-one
    values: [tidy, messy]
    applies_to: [rooms]
  audience:
    pick: at-most-one
    values: ["men's", "women's", "children's"]
    applies_to: [tops, outerwear, other clothing, footwear, accessories]
  sleeves:
    pick: at-most-one
    values: [sleeveless, short-sleeved, long-sleeved]
    applies_to: [tops]
  pattern:
    pick: at-most-one
    values: [plain, striped, checked, polka dot, floral, printed, camouflage]
    applies_to: [tops, outerwear, other clothing, bags, soft accessories, textiles]
  fabric:
    pick: at-most-one
    values: [leather, suede, denim, canvas, knitted, silk, lace, velvet, fur]
    applies_to: [tops, outerwear, other clothing, footwear, bags, soft accessories, accessories,
                 furniture, textiles]
  material:
    pick: at-most-one
    values: [wooden, metal, plastic, glass, ceramic, paper, wicker, stone, brick]
    applies_to: [accessories, furniture, tableware, containers, household, fixtures, tools, toys,
                 buildings]

objects:
  fruit: [apple, avocado, banana, blueberry, cherry, coconut, grape, kiwi, lemon, lime, mango,
          orange, peach, pear, pineapple, plum, raspberry, strawberry, tomato, watermelon]
  vegetables: [aubergine, bell pepper, broccoli, cabbage, carrot, chilli, corn, cucumber, garlic,
               lettuce, mushroom, onion, potato, pumpkin]
  meat and fish: [chicken, egg, meat, salmon, sausage, shrimp]
  bakery and dairy: [bread, cake, cheese, chocolate, cookie, croissant, doughnut, pie]
  dishes: [burger, french fries, hot dog, ice cream, pasta, pizza, rice, salad, sandwich, soup,
           sushi]
  drinks: [beer, cocktail, coffee, juice, milk, tea, wine]
  plants: [cactus, flower, grass, leaf, plant, rose, sunflower, tree]
  people: [baby, child, boy, girl, man, woman, person, people]
  pets: [cat, dog, hamster, rabbit]
  farm animals: [cow, duck, goat, hen, horse, pig, sheep]
  wild animals: [bear, bird, deer, elephant, fox, giraffe, lion, monkey, squirrel, tiger, zebra]
  small animals: [bee, butterfly, fish, frog, lizard, snake, spider, turtle]
  tops: [blouse, dress, shirt, sweater, t-shirt]
  outerwear: [coat, hoodie, jacket, suit, sweatshirt]
  other clothing: [bra, jeans, leggings, pyjamas, saree, shorts, skirt, sock, swimsuit, trousers,
                   underwear]
  footwear: [boot, flip flop, high heel, sandal, shoe, slipper, sneaker]
  bags: [backpack, bag, clutch, handbag, suitcase, wallet]
  soft accessories: [cap, glove, hat, scarf, tie, umbrella]
  accessories: [belt, glasses, sunglasses, watch]
  jewellery: [bracelet, earring, necklace, ring]
  cosmetics: [lipstick, nail polish, perfume, soap]
  furniture: [armchair, bed, bench, cabinet, chair, desk, shelf, sofa, stool, table, wardrobe]
  textiles: [blanket, curtain, pillow, rug, towel]
  tableware: [bowl, cup, drinking glass, mug, pan, plate, pot, teapot, vase]
  containers: [basket, bin, bottle, box, bucket, jar, tin can]
  household: [candle, fork, key, knife, lamp, spoon, statue, toothbrush]
  fixtures: [bathtub, clock, door, fence, mirror, sink, stairs, toilet, window]
  appliances: [fan, kettle, microwave, oven, refrigerator, washing machine]
  electronics: [camera, computer, computer mouse, headphones, keyboard, laptop, phone, speaker,
                tablet, television]
  stationery: [book, notebook, pen, pencil]
  documents: [document, map, painting, receipt, screenshot, sign]
  tools: [drill, hammer, ladder, scissors, screwdriver, shovel, wrench]
  toys: [balloon, doll, teddy bear, toy]
  sports gear: [ball, helmet, racket, skateboard, ski, surfboard, tent]
  instruments: [drum, guitar, piano, violin]
  road vehicles: [bicycle, bus, car, motorcycle, scooter, tractor, truck, van]
  other vehicles: [aeroplane, boat, helicopter, ship, train]
  buildings: [bridge, building, castle, church, house, temple, tower]
  landscapes: [desert, field, forest, lake, mountain, river, sea, sky, waterfall]
  outdoor places: [beach, city, garden, market, park, road, stadium, street, swimming pool]
  rooms: [bathroom, bedroom, kitchen, living room, office, restaurant, shop]

aliases:
  # Attributes
  gray: grey
  charcoal: grey
  golden: gold
  khaki: beige
  tan: beige
  crimson: red
  burgundy: maroon
  teal: turquoise
  cyan: turquoise
  navy: navy blue
  dark blue: navy blue
  violet: purple
  lilac: purple
  multicolored: multicoloured
  multicolour: multicoloured
  multicolor: multicoloured
  colourful: multicoloured
  colorful: multicoloured
  little: small
  tiny: small
  big: large
  huge: large
  circular: round
  vintage: old
  antique: old
  worn: old
  cracked: broken
  damaged: broken
  shattered: broken
  rusted: rusty
  muddy: dirty
  creased: wrinkled
  crumpled: wrinkled
  ripped: torn
  rotten: spoiled
  spoilt: spoiled
  rotting: spoiled
  decayed: spoiled
  overripe: spoiled
  diced: chopped
  uncooked: raw
  barbecued: grilled
  roast: roasted
  baked: roasted
  moldy: mouldy
  burned: burnt
  withered: wilted
  flowering: blooming
  seated: sitting
  asleep: sleeping
  happy: smiling
  laughing: smiling
  overcast: cloudy
  misty: foggy
  fog: foggy
  rain: rainy
  snow: snowy
  sunrise: sunset
  dusk: sunset
  nighttime: night
  cluttered: messy
  ladies': women's
  kids': children's
  short sleeve: short-sleeved
  long sleeve: long-sleeved
  solid: plain
  stripy: striped
  plaid: checked
  tartan: checked
  checkered: checked
  chequered: checked
  dotted: polka dot
  flowery: floral
  camo: camouflage
  knit: knitted
  wool: knitted
  woollen: knitted
  woolen: knitted
  satin: silk
  wood: wooden
  metallic: metal
  steel: metal
  stainless steel: metal
  aluminium: metal
  aluminum: metal
  porcelain: ceramic
  cardboard: paper
  rattan: wicker
  marble: stone
  # Objects
  eggplant: aubergine
  pepper: bell pepper
  capsicum: bell pepper
  chili: chilli
  steak: meat
  beef: meat
  pork: meat
  prawn: shrimp
  loaf: bread
  toast: bread
  biscuit: cookie
  donut: doughnut
  hamburger: burger
  fries: french fries
  spaghetti: pasta
  noodle: pasta
  infant: baby
  toddler: baby
  kid: child
  guy: man
  lady: woman
  crowd: people
  kitten: cat
  puppy: dog
  bunny: rabbit
  cattle: cow
  rooster: hen
  tortoise: turtle
  gown: dress
  jumper: sweater
  pullover: sweater
  cardigan: sweater
  tee: t-shirt
  tee shirt: t-shirt
  blazer: jacket
  pajamas: pyjamas
  sari: saree
  bikini: swimsuit
  pants: trousers
  heel: high heel
  stiletto: high heel
  trainer: sneaker
  running shoe: sneaker
  sports shoe: sneaker
  rucksack: backpack
  purse: handbag
  luggage: suitcase
  baseball cap: cap
  necktie: tie
  eyeglasses: glasses
  spectacles: glasses
  wristwatch: watch
  cupboard: cabinet
  bookshelf: shelf
  bookcase: shelf
  couch: sofa
  cushion: pillow
  carpet: rug
  wine glass: drinking glass
  frying pan: pan
  saucepan: pot
  trash can: bin
  sculpture: statue
  staircase: stairs
  stove: oven
  fridge: refrigerator
  smartphone: phone
  mobile phone: phone
  cell phone: phone
  tv: television
  spanner: wrench
  racquet: racket
  bike: bicycle
  automobile: car
  motorbike: motorcycle
  lorry: truck
  airplane: aeroplane
  plane: aeroplane
  aircraft: aeroplane
  cathedral: church
  meadow: field
  woods: forest
  ocean: sea
  town: city
  pool: swimming pool
  cafe: restaurant
  store: shop
