import { cos } from "../../core/math/stdlib.ts";
import type { CharacterRules } from "./character.ts";
import { type CharacterProbe, type Contact, isDynamic } from "./character-probe.ts";
import type { Collider } from "./rapier.ts";
import { add, dot, lengthOf, type Numbers, project, scale } from "./vectors.ts";

/** Enough for a corner of three planes, and one to spare. */
const MAX_SLIDES = 4;
/** A surface that is met at a flatter angle than this cosine is backed off from as if it were this steep. */
const MIN_INCIDENCE = 0.2;
/** Rapier's normals are this rough, which must not make a slope of just `maxSlope` too steep. */
const NORMAL_ERROR = 1e-3;

export interface MoveResult {
  readonly movement: Numbers;
  readonly grounded: boolean;
  readonly contacts: readonly Contact[];
}

/** How far a sweep got, and what stopped it. */
interface Sweep {
  readonly place: Numbers;
  readonly rest: Numbers;
  readonly contact?: Contact;
}

/**
 * One move of a character, by collide and slide. It goes sideways and then up or down, and keeps `offset` from all
 * that it meets. So a move along the ground never touches it, and rounding cannot make the ground a wall.
 */
export class CharacterMover {
  readonly #probe: CharacterProbe;
  readonly #rules: CharacterRules;
  readonly #minFlatness: number;
  readonly #contacts: Contact[] = [];
  #place: Numbers;

  constructor(probe: CharacterProbe, rules: CharacterRules) {
    this.#probe = probe;
    this.#rules = rules;
    this.#minFlatness = Math.max(cos(Math.min(rules.maxSlope, Math.PI / 2)) - NORMAL_ERROR, NORMAL_ERROR);
    this.#place = probe.start;
  }

  move(wish: Numbers): MoveResult {
    const { up, offset, snapDistance } = this.#rules;
    const rise = dot(wish, up);
    for (const [normal, depth] of this.#probe.overlaps(this.#place)) {
      // The way out of one tile is the way out of its neighbours too.
      const madeGood = dot(add(this.#place, this.#probe.start, -1), normal);
      this.#place = add(this.#place, normal, Math.max(depth + offset - madeGood, 0));
    }
    const stoodOn = this.#findGround(this.#place, offset)?.contact;
    this.#slide(project(wish, up), "sideways", stoodOn !== undefined);
    let ground: Contact | undefined;
    if (rise <= 0) ground = this.#land(Math.max(-rise, stoodOn ? snapDistance : 0, offset), rise);
    if (!ground) this.#slide(scale(up, rise), "upright");
    // All so far was against the world as it stands, in which the platform has not yet moved.
    const platform = ground ?? stoodOn;
    const carry = platform && this.#probe.carry(platform);
    if (carry) this.#slide(carry, "upright", false, platform.collider);
    const movement = add(this.#place, this.#probe.start, -1);
    return { movement, grounded: ground !== undefined, contacts: this.#contacts };
  }

  #slide(motion: Numbers, way: "sideways" | "upright", mayStep = false, ignored?: Collider): void {
    const { up, offset } = this.#rules;
    let rest = motion;
    let lastWall: Numbers | undefined;
    for (let slides = 0; slides < MAX_SLIDES && lengthOf(rest) > offset * NORMAL_ERROR; slides++) {
      const sweep = this.#sweep(this.#place, rest, ignored);
      this.#place = sweep.place;
      const { contact } = sweep;
      if (!contact) return;
      this.#meet(contact, motion);
      const flatness = dot(contact.normal, up);
      const isWalkable = flatness >= this.#minFlatness;
      if (way === "upright" && isWalkable) return;
      let { normal } = contact;
      if (way === "sideways" && !isWalkable) {
        if (mayStep && !isDynamic(contact.collider) && this.#step(project(sweep.rest, up))) return;
        // A slope that is too steep is a wall, which gives no way up.
        if (flatness > 0) normal = unitOf(project(normal, up));
      }
      rest = project(sweep.rest, normal);
      // Between two surfaces the only way is along the crease.
      if (lastWall && dot(rest, lastWall) < 0) rest = project(rest, unitOf(project(lastWall, normal)));
      if (dot(rest, motion) <= 0) return;
      lastWall = normal;
    }
  }

  /** Goes along `motion` until it is `offset` from something. */
  #sweep(from: Numbers, motion: Numbers, ignored?: Collider): Sweep {
    const { offset } = this.#rules;
    const length = lengthOf(motion);
    const heading = scale(motion, 1 / length);
    const free = { place: add(from, motion), rest: scale(motion, 0) };
    // Twice as far, for another character that has planned a like move towards this one.
    const hit = this.#probe.cast(from, heading, 2 * length + offset / MIN_INCIDENCE, ignored);
    if (!hit) return free;
    const [contact, distance] = hit;
    const incidence = Math.max(-dot(heading, contact.normal), 0);
    const planned = this.#probe.plannedMove(contact);
    // The ground's own move is made up for by `carry`.
    const isFloor = dot(contact.normal, this.#rules.up) >= this.#minFlatness;
    const gap = offset + (planned && !isFloor ? Math.max(dot(planned, contact.normal), 0) : 0);
    const allowed = Math.max(distance - gap / Math.max(incidence, MIN_INCIDENCE), 0);
    if (allowed >= length) return free;
    // Half the gap may be lost at a glancing angle before it is made good.
    const shortfall = Math.max(gap - offset / 2 - (distance - allowed) * incidence, 0);
    const place = add(add(from, heading, allowed), contact.normal, shortfall);
    return { place, rest: scale(heading, length - allowed), contact };
  }

  /** Tries to get onto what is in the way: up, on, and down again. */
  #step(motion: Numbers): boolean {
    const { up, offset, stepHeight } = this.#rules;
    const length = lengthOf(motion);
    if (stepHeight === 0 || length === 0) return false;
    const raised = this.#sweep(this.#place, scale(up, stepHeight + offset)).place;
    // However slowly it walks, it must cross the gap to get over the edge.
    const over = this.#sweep(raised, scale(motion, Math.max(1, (2 * offset) / length))).place;
    const ground = this.#findGround(over, dot(add(raised, this.#place, -1), up));
    if (!ground?.contact || isDynamic(ground.contact.collider)) return false;
    const moved = add(ground.place, this.#place, -1);
    if (dot(moved, motion) < (offset * length) / 2 || !this.#isWithinStep(ground.contact, this.#place))
      return false;
    this.#place = ground.place;
    return true;
  }

  /** Sets it down on ground that is within `reach`. */
  #land(reach: number, rise: number): Contact | undefined {
    const ground = this.#findGround(this.#place, reach);
    if (!ground?.contact) return undefined;
    this.#place = ground.place;
    this.#meet(ground.contact, scale(this.#rules.up, rise));
    return ground.contact;
  }

  /** Where it would stand, straight under a place. */
  #findGround(from: Numbers, reach: number): Omit<Sweep, "rest"> | undefined {
    const { up, offset } = this.#rules;
    const hit = this.#probe.cast(from, scale(up, -1), reach + offset / MIN_INCIDENCE);
    if (!hit) return undefined;
    const [contact, distance] = hit;
    const flatness = dot(contact.normal, up);
    const isFlat = flatness >= this.#minFlatness;
    const drop = distance - offset / (isFlat ? Math.max(flatness, MIN_INCIDENCE) : 1);
    const place = add(from, up, -drop);
    if (drop > reach || !(isFlat || this.#isEdgeOfStep(contact, place))) return undefined;
    return { place, contact };
  }

  /** A round foot on an edge meets it at a steep angle, though the top of the step is flat. */
  #isEdgeOfStep(contact: Contact, place: Numbers): boolean {
    const { up, offset } = this.#rules;
    if (!this.#isWithinStep(contact, place)) return false;
    const inside = add(add(contact.point, project(contact.normal, up), -offset), up, 2 * offset);
    const top = this.#probe.surfaceUnder(contact.collider, inside, up, 4 * offset);
    return top !== undefined && dot(top, up) >= this.#minFlatness;
  }

  #isWithinStep({ point }: Contact, place: Numbers): boolean {
    const { up, stepHeight } = this.#rules;
    return dot(add(point, place, -1), up) + this.#probe.depthOfFeet(up) <= stepHeight;
  }

  #meet(contact: Contact, motion: Numbers): void {
    this.#contacts.push(contact);
    if (this.#rules.mass !== undefined) this.#probe.push(contact, motion, this.#rules.mass);
  }
}

/** Zeros stay zeros. */
function unitOf(vector: Numbers): number[] {
  return scale(vector, 1 / (lengthOf(vector) || 1));
}
