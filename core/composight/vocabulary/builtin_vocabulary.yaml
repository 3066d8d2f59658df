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
  off white: white
  ivory: white
  cream coloured: beige
  camel coloured: beige
  nude: beige
  taupe: beige
  scarlet: red
  wine red: maroon
  dark red: maroon
  mustard yellow: yellow
  olive green: green
  mint green: green
  aqua: turquoise
  light blue: blue
  sky blue: blue
  royal blue: blue
  indigo: navy blue
  mauve: purple
  magenta: pink
  fuchsia: pink
  rose gold: gold
  mini: small
  gents': men's
  male: men's
  female: women's
  menswear: men's
  womenswear: women's
  half sleeve: short-sleeved
  full sleeve: long-sleeved
  pinstriped: striped
  gingham: checked
  spotted: polka dot
  graphic: printed
  patterned: pattern
  faux fur: fur
  furry: fur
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
  frock: dress
  sundress: dress
  polo shirt: t-shirt
  tank top: t-shirt
  dress shirt: shirt
  hoody: hoodie
  hooded sweatshirt: hoodie
  overcoat: coat
  raincoat: coat
  parka: coat
  windbreaker: jacket
  tuxedo: suit
  denims: jeans
  chinos: trousers
  slacks: trousers
  joggers: trousers
  sweatpants: trousers
  track pants: trousers
  yoga pants: leggings
  tights: leggings
  pjs: pyjamas
  swimwear: swimsuit
  bathing suit: swimsuit
  swimming costume: swimsuit
  briefs: underwear
  boxer shorts: underwear
  panties: underwear
  knickers: underwear
  tennis shoe: sneaker
  athletic shoe: sneaker
  gym shoe: sneaker
  dress shoe: shoe
  loafer: shoe
  bootie: boot
  tote: handbag
  tote bag: handbag
  shoulder bag: handbag
  crossbody bag: handbag
  clutch bag: clutch
  school bag: backpack
  bookbag: backpack
  billfold: wallet
  beanie: hat
  mitten: glove
  shawl: scarf
  sunnies: sunglasses
  specs: glasses
  smartwatch: watch
  bangle: bracelet
  pendant: necklace
  nail varnish: nail polish
  fragrance: perfume
  cologne: perfume
  settee: sofa
  dresser: cabinet
  closet: wardrobe
  duvet: blanket
  quilt: blanket
  drapes: curtain
  headset: headphones
  earphones: headphones
  earbuds: headphones
  # Parents
  clothes: clothing
  apparel: clothing
  garment: clothing
  jewelry: jewellery
  makeup: cosmetics
  veggies: vegetables
  beverage: drinks
  gadget: electronics
  kitchenware: tableware

# Each group is a parent too, and "navy blue" is a kind of "blue" by its name.
nesting:
  spoiled: [mouldy]
  cooked: [boiled, fried, grilled, roasted]
  leather: [suede]
  food: [fruit, vegetables, meat and fish, bakery and dairy, dishes]
  berry: [blueberry, raspberry, strawberry]
  citrus: [lemon, lime, orange]
  meat: [chicken, sausage]
  seafood: [salmon, shrimp]
  dessert: [cake, chocolate, cookie, doughnut, ice cream, pie]
  alcohol: [beer, cocktail, wine]
  plant: [cactus, flower, tree]
  flower: [rose, sunflower]
  person: [child, man, woman]
  child: [baby, boy, girl]
  animal: [pets, farm animals, wild animals, small animals]
  bird: [duck, hen]
  insect: [bee, butterfly]
  reptile: [lizard, snake, turtle]
  clothing: [tops, outerwear, other clothing]
  top: [blouse, shirt, sweater, t-shirt, sweatshirt]
  sweatshirt: [hoodie]
  underwear: [bra]
  shoe: [boot, high heel, sandal, sneaker]
  bag: [backpack, clutch, handbag, suitcase]
  hat: [cap]
  eyewear: [glasses, sunglasses]
  accessories: [soft accessories, jewellery, wallet]
  chair: [armchair]
  cup: [mug]
  cutlery: [fork, knife, spoon]
  computer: [laptop]
  document: [receipt]
  toy: [doll, teddy bear]
  vehicle: [road vehicles, other vehicles]
  boat: [ship]
  building: [castle, church, house, temple, tower]

# The closed world: each object alone, and with each of these. Model-written, not counted in photos.
compositions:
  apple: [red, green, yellow, fresh, spoiled, sliced]
  avocado: [ripe, sliced]
  banana: [yellow, unripe, ripe, spoiled, peeled, sliced]
  blueberry: [fresh]
  cherry: [fresh, red]
  coconut: []
  grape: [green, red, purple]
  kiwi: [fresh, sliced]
  lemon: [fresh, spoiled, sliced, mouldy, yellow]
  lime: [fresh, sliced, green]
  mango: [fresh, spoiled, sliced, ripe, unripe]
  orange: [fresh, spoiled, sliced, mouldy, peeled]
  peach: [fresh, spoiled]
  pear: [fresh, spoiled, green]
  pineapple: [fresh, sliced]
  plum: [fresh]
  raspberry: [fresh]
  strawberry: [fresh, spoiled, sliced, mouldy, red]
  tomato: [fresh, spoiled, sliced, mouldy, ripe, unripe, red]
  watermelon: [fresh, sliced]
  aubergine: [sliced, grilled]
  bell pepper: [red, green, yellow, sliced]
  broccoli: [fresh, boiled]
  cabbage: [green, purple]
  carrot: [fresh, chopped]
  chilli: [red, green, dried]
  corn: [grilled]
  cucumber: [fresh, sliced]
  garlic: [chopped]
  lettuce: [fresh]
  mushroom: [fresh, sliced]
  onion: [chopped, sliced, red]
  potato: [raw, boiled, roasted, peeled]
  pumpkin: [orange]
  chicken: [raw, fried, grilled, roasted]
  egg: [raw, boiled, fried]
  meat: [raw, grilled, roasted, sliced]
  salmon: [raw, grilled]
  sausage: [raw, grilled]
  shrimp: [raw, grilled, fried]
  bread: [mouldy, sliced, burnt]
  cake: [sliced]
  cheese: [mouldy, sliced]
  chocolate: []
  cookie: []
  croissant: []
  doughnut: []
  pie: []
  burger: []
  french fries: []
  hot dog: []
  ice cream: []
  pasta: []
  pizza: [burnt]
  rice: [steaming]
  salad: []
  sandwich: []
  soup: [steaming]
  sushi: []
  beer: []
  cocktail: []
  coffee: [steaming, iced]
  juice: []
  milk: []
  tea: [steaming, iced]
  wine: []
  cactus: [potted]
  flower: [red, white, yellow, pink, purple, blue, orange, wilted, potted]
  grass: [green]
  leaf: [green, yellow, red, brown]
  plant: [green, potted, wilted]
  rose: [red, white, pink, yellow, wilted]
  sunflower: [yellow, blooming]
  tree: [green, blooming]
  baby: [sleeping, smiling, crying, sitting]
  child: [smiling, standing, sitting, running, eating]
  boy: [smiling, standing, sitting, running, eating]
  girl: [smiling, standing, sitting, running, eating]
  man: [young, elderly, standing, sitting, running, smiling, eating, young + smiling,
    young + standing]
  woman: [young, elderly, standing, sitting, running, smiling, eating, young + smiling,
    young + standing]
  person: [standing, sitting, running, jumping, swimming, sleeping]
  people: [standing, sitting, eating, smiling]
  cat: [black, white, grey, orange, brown, young, sitting, sleeping, black + sitting,
    grey + sleeping]
  dog: [black, white, brown, beige, small, large, young, standing, sitting, sleeping, running,
    jumping, brown + sitting, white + small]
  hamster: []
  rabbit: [white, brown, grey]
  cow: [black, white, brown, standing, eating]
  duck: [white, swimming]
  goat: [white, young, standing, eating]
  hen: [brown, white]
  horse: [black, white, brown, standing, eating, running, jumping]
  pig: [pink]
  sheep: [white, young, standing, eating]
  bear: [brown, black, white]
  bird: [black, white, blue, multicoloured, standing]
  deer: [standing, eating, young]
  elephant: [standing, eating, young]
  fox: [red]
  giraffe: [standing, eating, young]
  lion: [sleeping]
  monkey: [sitting, eating]
  squirrel: [sitting, eating]
  tiger: [sleeping]
  zebra: [standing, eating, young]
  bee: []
  butterfly: [orange, blue]
  fish: [orange, multicoloured]
  frog: [green]
  lizard: [green]
  snake: [green]
  spider: [black]
  turtle: []
  blouse: [black, white, grey, brown, red, green, blue, navy blue, pink, floral, printed, silk,
    lace, sleeveless, yellow, black + women's, white + women's, pink + women's, blue + women's]
  dress: [black, white, grey, beige, brown, red, maroon, orange, yellow, green, blue, navy blue,
    purple, pink, multicoloured, striped, floral, printed, polka dot, sleeveless, long-sleeved,
    lace, silk, velvet, children's, black + women's, black + sleeveless, black + floral,
    white + women's, white + sleeveless, white + floral, red + women's, red + sleeveless,
    red + floral, blue + women's, blue + sleeveless, blue + floral, pink + women's,
    pink + sleeveless, pink + floral, black + lace, white + lace]
  shirt: [black, white, grey, beige, brown, red, maroon, orange, yellow, green, blue, navy blue,
    purple, pink, multicoloured, striped, men's, women's, plain, checked, floral, denim,
    long-sleeved, short-sleeved, wrinkled, folded, white + men's, white + long-sleeved,
    blue + men's, blue + long-sleeved, black + men's, black + long-sleeved, navy blue + men's,
    navy blue + long-sleeved, grey + men's, grey + long-sleeved, pink + men's, pink + long-sleeved,
    blue + checked, blue + men's + checked, red + checked, red + men's + checked, green + checked,
    green + men's + checked, navy blue + checked, navy blue + men's + checked, white + striped,
    white + men's + striped, white + women's, blue + striped, blue + men's + striped,
    blue + women's]
  sweater: [black, white, grey, beige, brown, red, maroon, orange, yellow, green, blue, navy blue,
    purple, pink, multicoloured, striped, men's, women's, knitted, grey + knitted, beige + knitted,
    white + knitted, navy blue + knitted, red + knitted, black + men's, grey + men's,
    navy blue + men's]
  t-shirt: [black, white, grey, beige, brown, red, maroon, orange, yellow, green, blue, navy blue,
    purple, pink, multicoloured, striped, men's, women's, plain, printed, children's, long-sleeved,
    sleeveless, folded, black + men's, black + printed, black + men's + printed, white + men's,
    white + printed, white + men's + printed, grey + men's, grey + printed, grey + men's + printed,
    red + men's, red + printed, red + men's + printed, blue + men's, blue + printed,
    blue + men's + printed, navy blue + men's, navy blue + printed, navy blue + men's + printed,
    green + men's, green + printed, green + men's + printed, yellow + men's, yellow + printed,
    yellow + men's + printed, black + women's, white + women's, pink + women's, blue + women's,
    red + women's, purple + women's, white + striped, blue + striped, navy blue + striped,
    red + striped, black + plain, white + plain, grey + plain]
  coat: [men's, women's, black, white, grey, beige, brown, red, green, navy blue, fur,
    black + women's, beige + women's]
  hoodie: [black, white, grey, brown, red, green, blue, navy blue, pink, men's, women's, printed,
    black + men's, grey + men's, navy blue + men's]
  jacket: [black, white, grey, brown, red, green, blue, navy blue, pink, men's, women's, beige,
    leather, denim, suede, camouflage, black + leather, brown + leather, blue + denim,
    black + men's, grey + men's, blue + men's, navy blue + men's, black + women's]
  suit: [black, grey, blue, navy blue, men's, black + men's, grey + men's, navy blue + men's]
  sweatshirt: [black, white, grey, brown, red, green, blue, navy blue, pink, men's, women's,
    printed, black + men's, grey + men's, navy blue + men's]
  bra: [black, white, beige, pink, lace]
  jeans: [men's, women's, black, white, grey, blue, navy blue, torn, folded, blue + torn,
    blue + men's, blue + women's, navy blue + men's, navy blue + women's, black + men's,
    black + women's]
  leggings: [black, grey, pink, printed]
  pyjamas: [blue, pink, checked, striped, children's]
  saree: [red, green, blue, pink, yellow, multicoloured, silk, printed]
  shorts: [black, white, grey, brown, red, green, blue, navy blue, pink, men's, women's, beige,
    denim, checked, black + men's, grey + men's, navy blue + men's]
  skirt: [black, white, grey, brown, red, green, blue, navy blue, pink, denim, floral, checked,
    leather]
  sock: [black, white, grey, brown, red, green, blue, navy blue, pink, striped, multicoloured]
  swimsuit: [black, red, blue, floral]
  trousers: [men's, women's, black, white, grey, beige, brown, green, blue, navy blue, camouflage,
    black + men's, grey + men's, beige + men's, navy blue + men's, black + women's]
  underwear: [black, white, beige, pink, lace]
  boot: [men's, women's, black, brown, beige, leather, suede, black + leather, brown + leather,
    brown + suede]
  flip flop: [black, white, brown, red, blue, pink]
  high heel: [black, white, beige, brown, red, gold, silver, pink, black + leather]
  sandal: [men's, women's, black, white, brown, red, blue, pink, gold, leather, brown + leather,
    black + men's, black + women's, brown + men's, brown + women's]
  shoe: [men's, women's, black, white, grey, brown, red, blue, leather, suede, black + leather,
    black + men's, black + men's + leather, brown + leather, brown + men's, brown + men's + leather]
  slipper: [grey, pink, fur]
  sneaker: [men's, women's, black, white, grey, brown, red, green, blue, navy blue, pink, canvas,
    children's, white + leather, black + men's, white + men's, grey + men's, blue + men's,
    white + women's]
  backpack: [black, grey, red, green, blue, navy blue, purple, pink, leather, canvas]
  bag: [black, white, beige, brown, red, green, blue, purple, pink, leather, small, large,
    black + leather, brown + leather, red + leather, beige + leather, canvas]
  clutch: [black, gold, silver, red, pink, leather]
  handbag: [black, white, beige, brown, red, green, blue, purple, pink, leather, small, large,
    black + leather, brown + leather, red + leather, beige + leather]
  suitcase: [black, silver, red, blue]
  wallet: [black, brown, red, blue, pink, leather, black + leather, brown + leather, red + leather]
  cap: [black, white, grey, brown, red, green, blue, navy blue, pink]
  glove: [black, white, leather, knitted]
  hat: [black, white, grey, beige, brown, red, knitted]
  scarf: [black, white, grey, brown, red, green, blue, navy blue, pink, knitted, silk, checked,
    striped, floral]
  tie: [black, red, blue, navy blue, purple, striped, polka dot, silk]
  umbrella: [black, red, blue, yellow, multicoloured]
  belt: [men's, women's, black, white, brown, leather, black + leather, black + men's + leather,
    brown + leather, brown + men's + leather]
  glasses: [black, round, rectangular]
  sunglasses: [men's, women's, black, brown, gold, round, square]
  watch: [men's, women's, black, white, silver, gold, brown, blue, pink, leather, metal, round,
    square, black + men's, black + women's, silver + men's, silver + women's, gold + men's,
    gold + women's, brown + leather, silver + metal]
  bracelet: [gold, silver]
  earring: [gold, silver, round]
  necklace: [gold, silver, heart-shaped]
  ring: [gold, silver]
  lipstick: [red, pink, maroon, purple, brown]
  nail polish: [red, pink, maroon, purple, brown, blue]
  perfume: []
  soap: [white]
  armchair: [black, white, grey, beige, brown, red, green, blue, leather, velvet, brown + leather]
  bed: [white, black, wooden]
  bench: [wooden, metal, stone]
  cabinet: [white, black, wooden]
  chair: [white, black, wooden, red, plastic, metal, wicker, old, broken]
  desk: [white, black, wooden]
  shelf: [white, black, wooden]
  sofa: [black, white, grey, beige, brown, red, green, blue, leather, velvet, brown + leather]
  stool: [white, black, wooden]
  table: [white, black, wooden, round, glass, round + wooden]
  wardrobe: [white, black, wooden]
  blanket: [white, grey, beige, blue, red, knitted]
  curtain: [white, grey, beige, blue, red, floral]
  pillow: [white, grey, beige, blue, red, striped, floral]
  rug: [white, grey, beige, blue, red, striped]
  towel: [white, grey, beige, blue, red, striped, folded]
  bowl: [white, blue, ceramic, white + ceramic, wooden, glass, empty, full]
  cup: [white, blue, ceramic, white + ceramic, paper, plastic, empty, full]
  drinking glass: [empty, full]
  mug: [white, blue, ceramic, white + ceramic, black, red]
  pan: [black, metal]
  plate: [white, blue, ceramic, white + ceramic, empty, dirty, broken]
  pot: [black, metal]
  teapot: [white, blue, ceramic, white + ceramic]
  vase: [white, blue, ceramic, white + ceramic, glass]
  basket: [wicker, empty, full]
  bin: [green, black, plastic, metal, full]
  bottle: [green, glass, plastic, metal, empty]
  box: [paper, wooden, plastic, open, closed]
  bucket: [plastic, metal]
  jar: [glass, empty]
  tin can: [open, rusty]
  candle: [white]
  fork: [metal]
  key: [metal, old]
  knife: [metal]
  lamp: [white, black]
  spoon: [metal, wooden]
  statue: [stone, metal]
  toothbrush: [blue]
  bathtub: [white]
  clock: [round, old]
  door: [white, red, blue, wooden, glass, open, closed]
  fence: [white, wooden, metal]
  mirror: [round, rectangular]
  sink: [white, metal, dirty]
  stairs: [wooden, stone]
  toilet: [white]
  window: [open, closed, broken]
  fan: [white, silver]
  kettle: [white, silver, black]
  microwave: [white, silver, black]
  oven: [white, silver, black]
  refrigerator: [white, silver]
  washing machine: [white, silver]
  camera: [black, old]
  computer: [black, old]
  computer mouse: [black, white]
  headphones: [black, white]
  keyboard: [black, white]
  laptop: [black, silver]
  phone: [black, white, broken]
  speaker: [black]
  tablet: [black]
  television: [black, old]
  book: [black, red, blue]
  notebook: [black, red, blue]
  pen: [black, red, blue]
  pencil: [yellow]
  document: []
  map: []
  painting: []
  receipt: []
  screenshot: []
  sign: []
  drill: [yellow]
  hammer: [rusty]
  ladder: [wooden, metal]
  scissors: [metal]
  screwdriver: []
  shovel: [rusty]
  wrench: [rusty]
  balloon: [red, blue, multicoloured]
  doll: []
  teddy bear: [brown, white]
  toy: [wooden, plastic]
  ball: [white, red, orange, yellow]
  helmet: [black, white, red]
  racket: []
  skateboard: []
  ski: []
  surfboard: [white]
  tent: [green, orange, blue]
  drum: []
  guitar: [black, brown, red]
  piano: [black]
  violin: [brown]
  bicycle: [black, white, red, blue, old]
  bus: [white, red, yellow, green, blue, old]
  car: [black, white, grey, silver, red, yellow, green, blue, old, rusty, broken, dirty, red + old]
  motorcycle: [black, white, red, blue, old]
  scooter: [white, red, black]
  tractor: [red, green]
  truck: [white, red, yellow, green, blue, old]
  van: [white, red, black]
  aeroplane: [white]
  boat: [white, blue, red, old]
  helicopter: [red]
  ship: [white]
  train: [white, red, yellow, green, blue, old]
  bridge: [stone, metal, wooden, night]
  building: [white, old, brick, glass, large, night]
  castle: [old, stone]
  church: [old, stone]
  house: [white, old, small, large, wooden, brick, snowy]
  temple: [old, stone]
  tower: [old, stone]
  desert: [sunny, sunset]
  field: [sunny, cloudy, sunset, snowy]
  forest: [snowy, foggy]
  lake: [sunny, cloudy, sunset, foggy]
  mountain: [sunny, cloudy, sunset, snowy, foggy]
  river: [sunny]
  sea: [sunny, cloudy, sunset]
  sky: [sunny, cloudy, sunset, night]
  waterfall: []
  beach: [sunny, cloudy, sunset, crowded, deserted]
  city: [sunny, cloudy, sunset, night]
  garden: [sunny]
  market: [crowded]
  park: [snowy, sunny]
  road: [snowy, foggy, night, rainy, deserted]
  stadium: [crowded]
  street: [snowy, sunny, night, rainy, crowded, deserted]
  swimming pool: [sunny]
  bathroom: [tidy, messy]
  bedroom: [tidy, messy]
  kitchen: [tidy, messy]
  living room: [tidy, messy]
  office: [tidy, messy]
  restaurant: []
  shop: []
