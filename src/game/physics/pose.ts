import { deterministicMath } from "../../core/math/deterministic-math.ts";

type Numbers = readonly number[];

/** A place and a rotation, which is an angle in 2D and a unit quaternion in 3D. Its arithmetic is the same on every engine. */
export class Pose {
  constructor(
    readonly position: Numbers,
    readonly rotation: Numbers,
  ) {}

  get inverse(): Pose {
    const rotation = this.rotation.map((part, at) => (at === 3 ? part : -part));
    const back = this.position.map((part) => -part);
    return new Pose(new Pose(back, rotation).turn(back), rotation);
  }

  /** `inner`, which is relative to this pose, in this pose's surroundings. */
  times(inner: Pose): Pose {
    const [ours, theirs] = [this.rotation, inner.rotation];
    return new Pose(
      this.place(inner.position),
      ours.length === 1 ? [ours[0] + theirs[0]] : product(ours, theirs),
    );
  }

  place(point: Numbers): number[] {
    return this.turn(point).map((part, axis) => part + this.position[axis]);
  }

  turn(direction: Numbers): number[] {
    if (this.rotation.length === 1) {
      const [sin, cos] = [deterministicMath.sin(this.rotation[0]), deterministicMath.cos(this.rotation[0])];
      return [cos * direction[0] - sin * direction[1], sin * direction[0] + cos * direction[1]];
    }
    const [x, y, z, w] = this.rotation;
    return product(product(this.rotation, [...direction, 0]), [-x, -y, -z, w]).slice(0, 3);
  }
}

function product([ax, ay, az, aw]: Numbers, [bx, by, bz, bw]: Numbers): number[] {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}
