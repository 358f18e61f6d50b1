description: Multi-PIE, seven cameras. The first 200 people train, the other 137 are tested, and each pose is the gallery in turn
database: multipie
options: {session: earliest, recording: 1, illumination: "07"}
select:
  poses: ["080", "130", "140", "051", "050", "041", "190"]
expect: {people: 337, images: 2359, images_per_pose: 1}
split: {kind: disjoint-people, train_people: 200}
