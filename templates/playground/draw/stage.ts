import {
  Color,
  CylinderGeometry,
  DirectionalLight,
  Fog,
  HemisphereLight,
  type Object3D,
  PerspectiveCamera,
  Quaternion,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { type Client, createInterpolator, type Interpolator, type Track } from "tickwork/client";
import type { PlaygroundCore } from "../code-gen/runner.ts";
import { WALKER } from "../rules/balance.ts";
import { Kind, WRECKER } from "../rules/island.ts";
import { Models } from "./models.ts";
import { Outlines } from "./outlines.ts";
import { createScenery } from "./scenery.ts";
import { solid } from "./solid.ts";

const SKY = "#bfe9fb";
const CAMERA_OFFSET = new Vector3(0, 8, 15.5);

type Things = Track<
  number,
  "x" | "y" | "z" | "facing" | "kind" | "slot" | "pace" | "qx" | "qy" | "qz" | "qw"
>;
type Thing = Things["entities"][number];
type Pose = PlaygroundCore["Transform3d"]["unsafe"];

const pose = (field: keyof Pose) => (entity: number, core: PlaygroundCore) =>
  core.Transform3d.unsafe[field][entity];

/** Draws the island as one client sees it. */
export class Stage {
  readonly #client: Client<PlaygroundCore>;
  readonly #view: Interpolator<PlaygroundCore>;
  readonly #things: Things;
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(42, 1, 1, 220);
  readonly #focus = new Vector3(0, 1, 1);
  readonly #models = new Models();
  readonly #objects = new Map<Thing, Object3D>();
  readonly #outlines = new Outlines();
  readonly #rope = solid(
    new CylinderGeometry(0.05, 0.05, 1, 6).rotateX(Math.PI / 2).translate(0, 0, 0.5),
    "#6b4a2f",
  );
  #lastMs = 0;

  constructor(context: WebGL2RenderingContext, client: Client<PlaygroundCore>) {
    this.#client = client;
    this.#view = createInterpolator(client);
    this.#things = this.#view.track({
      entities: (core) => core.Visible,
      // After a wrong guess, the same reference may stand for another kind of thing.
      key: (entity, { entities, Look: { unsafe } }) =>
        `${entities.ref(entity)} ${unsafe.kind[entity]} ${unsafe.slot[entity]}`,
      values: { x: pose("positionX"), y: pose("positionY"), z: pose("positionZ") },
      angles: { facing: (entity, { Walker }) => Walker.unsafe.facing[entity] },
      discrete: {
        kind: (entity, { Look }) => Look.unsafe.kind[entity],
        slot: (entity, { Look }) => Look.unsafe.slot[entity],
        pace: (entity, { Walker: { unsafe } }) =>
          Math.hypot(unsafe.velocityX[entity], unsafe.velocityZ[entity]),
        // A quaternion cannot be blended a number at a time, so each model is turned towards it.
        qx: pose("rotationX"),
        qy: pose("rotationY"),
        qz: pose("rotationZ"),
        qw: pose("rotationW"),
      },
      teleportDistance: 4,
    });
    this.#renderer = new WebGLRenderer({ canvas: context.canvas, context });
    this.#renderer.setPixelRatio(Math.min(2, devicePixelRatio));
    this.#renderer.shadowMap.enabled = true;
    this.#scene.background = new Color(SKY);
    this.#scene.fog = new Fog(SKY, 32, 95);
    this.#rope.position.copy(WRECKER.hook);
    this.#scene.add(
      createScenery(),
      createSun(),
      new HemisphereLight("#eaf6ff", "#b7c98f", 1.7),
      this.#rope,
      this.#outlines,
    );
  }

  draw(nowMs: number, showsOutlines: boolean): void {
    const ease = (overMs: number): number => 1 - Math.exp((this.#lastMs - nowMs) / overMs);
    this.#view.update(nowMs);
    for (const thing of this.#things.removed) {
      this.#objects.get(thing)?.removeFromParent();
      this.#objects.delete(thing);
    }
    for (const thing of this.#things.added) {
      const object = this.#models.create(thing.kind, thing.slot);
      this.#objects.set(thing, object);
      this.#scene.add(object);
    }
    for (const [thing, object] of this.#objects) {
      object.position.copy(thing);
      if (thing.kind === Kind.walker) stride(object, thing, nowMs);
      else object.quaternion.slerp(new Quaternion(thing.qx, thing.qy, thing.qz, thing.qw), ease(15));
      if (thing.kind === Kind.wrecker) {
        this.#rope.lookAt(object.position);
        this.#rope.scale.z = this.#rope.position.distanceTo(object.position);
      }
      // Leaning towards the middle keeps the island in view.
      if (thing.kind === Kind.walker && thing.slot === this.#client.slot)
        this.#focus.lerp(
          { x: thing.x * 0.7, y: 1 + Math.max(0, thing.y) * 0.4, z: thing.z * 0.7 - 1.5 },
          ease(250),
        );
    }
    this.#outlines.visible = showsOutlines;
    if (showsOutlines) this.#outlines.show(this.#client.state);
    this.#lastMs = nowMs;
    this.#render();
  }

  #render(): void {
    const camera = this.#camera;
    const size = new Vector2(innerWidth, innerHeight);
    if (!size.equals(this.#renderer.getSize(new Vector2()))) this.#renderer.setSize(size.x, size.y, false);
    camera.aspect = size.x / size.y;
    camera.zoom = Math.min(1, 1.2 * camera.aspect);
    camera.updateProjectionMatrix();
    camera.position.copy(this.#focus).add(CAMERA_OFFSET);
    camera.lookAt(this.#focus);
    this.#renderer.render(this.#scene, camera);
  }
}

function createSun(): DirectionalLight {
  const sun = new DirectionalLight("#fff1d6", 1.9);
  sun.position.set(-12, 20, 11);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.04;
  Object.assign(sun.shadow.camera, { left: -16, right: 16, top: 16, bottom: -16, near: 5, far: 45 });
  return sun;
}

/** Swings a walker's feet and hands, and leans it into its walk. */
function stride(walker: Object3D, { facing, pace }: Thing, nowMs: number): void {
  const effort = pace / WALKER.speed;
  const swing = 0.3 * effort * Math.sin(nowMs / 70);
  walker.rotation.set(0.18 * effort, facing, 0.2 * swing, "YXZ");
  for (const [limb, sign] of [1, -1, -1, 1].entries()) walker.children[limb].position.z = sign * swing;
}
