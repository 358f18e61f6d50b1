description: Pointing'04, level heads. Three folds of people, and each pan is the gallery in turn
database: pointing04
select:
  where: {tilt: 0}
expect: {people: 15, images: 390, images_per_pose: 2}
split: {kind: disjoint-people, folds: 3}
gallery:
  where: {series: 1}
probes:
  where: {series: 2}
