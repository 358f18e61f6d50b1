description: Li & Huang, Table 1, read as all 2,000 images
protocol: cbcl_folds
align: {mode: none, size: 115}
methods:
  rim-ism: {align: {size: 115}}
  sift: {method: nearest, feature: {name: sift, block: 8}}
  gabor: {method: nearest, feature: gabor}
  embedding:
