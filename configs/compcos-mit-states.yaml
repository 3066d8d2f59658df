# CompCos in the open world, with its authors' scale, margin, warm-up and optimiser for MIT-States.
# The epochs, the batch size and the word vectors are our choice.
method: compcos
backbone: timm/resnet18.a1_in1k
epochs: 300
batch_size: 128
learning_rate: 5.0e-5
weight_decay: 5.0e-5
standardise: false
feature_dropout: 0
embedding: {width: 300, scale: 20}
open_world: {margin: 0.4, warm_up: 15, sample: 30000}  # The sample holds every pair.
