description: Li & Huang's method on the London Set, leave-one-out
protocol: london_leave_one_out
align: {mode: similarity, size: 96}
methods:
  rim-ism:
  sift: {method: nearest, feature: {name: sift, block: 8}}
  gabor: {method: nearest, feature: gabor}
  embedding:
