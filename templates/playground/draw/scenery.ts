import {
  BoxGeometry,
  CircleGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  type Mesh,
  MeshBasicMaterial,
  type Object3D,
} from "three";
import { BLOCKS, ISLAND_RADIUS, ISLAND_SIDES, SEESAW, SPRING, TREES, WRECKER } from "../rules/island.ts";
import { solid } from "./solid.ts";

const SEA_LEVEL = -1.5;

const faceted = (color: string) => ({ color, flatShading: true });

/** All that never moves. */
export function createScenery(): Group {
  const { hook } = WRECKER;
  return new Group().add(
    ...createGround(),
    ...BLOCKS.map(({ x, z, half, colour }) =>
      solid(new BoxGeometry(2 * half.x, 2 * half.y, 2 * half.z), colour, x, half.y, z),
    ),
    solid(new BoxGeometry(5.9, 0.36, 0.4), "#ffd45e", hook.x, hook.y + 0.1, hook.z),
    solid(
      new CylinderGeometry(0.7, 0.7, 1.2, 3).rotateX(-Math.PI / 2),
      faceted("#5b7fd6"),
      SEESAW.pivot.x,
      -0.15,
      SEESAW.pivot.z,
    ),
    ...["#ff5d8f", "#fff", "#ff5d8f"].map((colour, ring) => {
      const radius = SPRING.radius * (1 - ring / 3);
      return solid(
        new CylinderGeometry(radius, radius, 0.12 + ring * 0.03, 28),
        colour,
        SPRING.x,
        0.04,
        SPRING.z,
      );
    }),
    ...TREES.flatMap(createTree),
    ...Array.from({ length: 46 }, (_, index) => createFlower(index)),
  );
}

function createGround(): Mesh[] {
  const layer = (radius: number, flare: number, top: number, height: number, colour: string): Mesh =>
    solid(
      new CylinderGeometry(radius, radius + flare, height, ISLAND_SIDES),
      faceted(colour),
      0,
      top - height / 2,
      0,
    );
  const water = (radius: number, lift: number, color: string): Mesh => {
    const mesh = solid(
      new CircleGeometry(radius, 3 * ISLAND_SIDES).rotateX(-Math.PI / 2),
      color,
      0,
      SEA_LEVEL + lift,
    );
    mesh.material = new MeshBasicMaterial({ color });
    return mesh;
  };
  const meshes = [
    layer(ISLAND_RADIUS, 0, 0, 0.45, "#86cf62"),
    layer(7.6, 0, 0.012, 0.1, "#9bdb72"),
    layer(ISLAND_RADIUS - 0.2, 0.7, -0.45, 1.4, "#efcf96"),
    water(ISLAND_RADIUS + 1.1, 0.12, "#f2fdff"),
    water(ISLAND_RADIUS + 3.2, 0.06, "#7fe3ea"),
    water(200, 0, "#43bfe6"),
  ];
  for (const mesh of meshes) mesh.castShadow = false;
  return meshes;
}

function createTree({ x, z }: { x: number; z: number }, index: number): Object3D[] {
  const leaves = faceted(["#3fae6a", "#ff9fc0", "#5cc25a"][index % 3]);
  const height = 2.4 + 0.4 * (index % 2);
  return [
    solid(new CylinderGeometry(0.22, 0.36, height, 6), faceted("#96633c"), x, height / 2, z),
    solid(new IcosahedronGeometry(1.35, 1), leaves, x, height + 0.6, z),
    solid(new IcosahedronGeometry(0.85, 1), leaves, x + (index % 2 ? 0.9 : -0.9), height, z + 0.4),
  ];
}

/** Steps of the golden angle scatter them evenly. */
function createFlower(index: number): Mesh {
  const [angle, radius] = [index * 2.4, 8 + ((index * 7) % 13) / 3.1];
  const colour = ["#fff", "#ffe066", "#ff8fb1", "#56b24f"][index % 4];
  const size = index % 4 === 3 ? 0.26 : 0.11;
  return solid(
    new IcosahedronGeometry(size),
    faceted(colour),
    radius * Math.cos(angle),
    0.08,
    radius * Math.sin(angle),
  );
}
