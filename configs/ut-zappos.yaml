# The two-pathway model with the values that its paper gives for UT-Zappos.
# Put GloVe's 300-wide vectors beside this file, or change `words`.
method: graph
backbone: timm/resnet18.a1_in1k
epochs: 200
batch_size: 512
learning_rate: 1.0e-4
standardise: false
feature_dropout: 0
words: {source: file, path: glove.6B.300d.txt}
graph: {structure: sparse-random, layers: 2, width: 4096, composer: true}
loss: {fusion: contrastive, balance: min, decoding: l2, tau: 100, beta: 2, gamma: 0.2}
