import { BufferGeometry, Float32BufferAttribute, LineBasicMaterial, LineSegments } from "three";
import { colliderOutlines } from "tickwork/physics3d";
import type { PlaygroundCore } from "../code-gen/runner.ts";
import { PHYSICS } from "../rules/physics.ts";

const COLOURS = { sensor: [1, 0.5, 0], fixed: [0, 0.15, 0.8], moving: [1, 0, 0.6] };

/** The colliders as the newest tick has them, which is a little ahead of the interpolated models. */
export class Outlines extends LineSegments {
  constructor() {
    super(new BufferGeometry(), new LineBasicMaterial({ vertexColors: true, depthTest: false }));
    this.renderOrder = 1;
  }

  show(core: PlaygroundCore): void {
    const outlines = colliderOutlines(core, PHYSICS);
    const colours = outlines.flatMap(({ lines, sensor, bodyType }) => {
      const colour = sensor ? COLOURS.sensor : bodyType === "fixed" ? COLOURS.fixed : COLOURS.moving;
      return Array.from(lines, (_, at) => colour[at % 3]);
    });
    this.geometry.dispose();
    this.geometry = new BufferGeometry()
      .setAttribute(
        "position",
        new Float32BufferAttribute(
          outlines.flatMap(({ lines }) => [...lines]),
          3,
        ),
      )
      .setAttribute("color", new Float32BufferAttribute(colours, 3));
  }
}
