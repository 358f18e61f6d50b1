description: Li & Huang's method on the London Set, with only front views enrolled
protocol: london_strict
align: {mode: similarity, size: 96}
methods:
  rim-ism:
  sift: {method: nearest, feature: {name: sift, block: 8}}
  gabor: {method: nearest, feature: gabor}
  embedding:
