# CompCos in the open world, with its authors' scale, margin, warm-up and optimiser for UT-Zappos.
# The epochs, the batch size and the word vectors are our choice.
method: compcos
backbone: timm/resnet18.a1_in1k
epochs: 300
batch_size: 128
learning_rate: 5.0e-5
weight_decay: 5.0e-5
standardise: false
feature_dropout: 0
embedding: {width: 300, scale: 50}
open_world: {margin: 1.0, warm_up: 100, sample: 1000}  # The sample holds every pair.
