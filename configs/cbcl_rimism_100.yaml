description: Li & Huang, Table 1, read as folds of 90 and 10 images
protocol: cbcl_hundred
align: {mode: none, size: 115}
methods:
  rim-ism: {align: {size: 115}}
  sift: {method: nearest, feature: {name: sift, block: 8}}
  gabor: {method: nearest, feature: gabor}
  embedding:
