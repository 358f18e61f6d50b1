description: RIM-ISM on the strict London protocol, with each stage switched off in turn
protocol: london_strict
align: {size: 96}
methods:
  rim-ism:
  no-landmarks: {method: rim-ism, align: {mode: similarity, points: detector}}
  no-symmetry: {method: rim-ism, align: {fill: false}}
