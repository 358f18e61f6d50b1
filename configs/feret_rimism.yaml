description: Li & Huang, Figs. 5 and 6
protocol: feret_leave_one_out
align: {mode: similarity, size: 96}
dims: [25, 50, 100, 200, 400]
methods:
  rim-ism:
  sift: {method: nearest, feature: {name: sift, block: 8}}
  gabor: {method: nearest, feature: gabor}
  embedding: {dims: [25, 50, 100]}
