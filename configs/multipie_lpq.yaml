description: Duan & Tan, Table 4, with LPQ
protocol: multipie_seven
align: {mode: affine, size: 100}
feature: {name: lpq, block: 10, window: 5}
methods:
  pca: {dims: [500, 1000]}
  whitened-pca: {dims: [500, 1000]}
  subtraction-500: {method: subtraction, dims: 500, alpha: 1e-4}
  subtraction-1000: {method: subtraction, dims: 1000, alpha: 1e-5}
