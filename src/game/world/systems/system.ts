import { badGame } from "../../../core/simulation/settings.ts";
import { Signal } from "./signal.ts";

/** Game logic that runs once a tick. All that it must remember belongs in components and singletons. */
export interface IECSSystem {
  /**
   * Runs once a tick, in the order of the world's `systems`.
   * @example
   * class LogSystem implements IECSSystem {
   *   update(tick: number) {
   *     if (tick % 60 === 0) console.log(`Tick ${tick}`);
   *   }
   * }
   */
  update(tick: number): void;
}

/** A class marked `@ECSSystem()`. */
export type IECSSystemClass = new (...injected: never[]) => IECSSystem;

/** A class that stands for the world's one instance of it. */
export interface InjectableClass {
  readonly name: string;
  readonly prototype: unknown;
}

const INJECTS = Symbol.for("tickwork.injects");

type MetadataHook = (key: string, value: unknown) => unknown;

/**
 * Marks a system. The types of its constructor's parameters say what is injected. Where the compiler
 * emits no decorator metadata, as in plain JavaScript, list their classes here instead.
 * @example
 * @ECSSystem() class RoundSystem implements IECSSystem {
 *   constructor(private readonly round: Round) {}
 *   update(tick: number) {
 *     if (tick === 3600) this.round.isOver = 1;
 *   }
 * }
 */
export function ECSSystem(...injects: InjectableClass[]): (system: IECSSystemClass) => void {
  // Compilers hand over parameter types only by calling `Reflect.metadata`, which they do between this
  // call and the call of its result. Listening for just that long leaves nothing global behind.
  const reflect = Reflect as { metadata?: MetadataHook };
  const original = reflect.metadata;
  let emitted: unknown;
  reflect.metadata = (key, value) => {
    if (key === "design:paramtypes") emitted = value;
    return original?.(key, value);
  };
  return (system) => {
    if (original === undefined) delete reflect.metadata;
    else reflect.metadata = original;
    const value = injects.length > 0 ? injects : emitted;
    if (value !== undefined) Object.defineProperty(system, INJECTS, { value, configurable: true });
  };
}

/** What to pass to a system's constructor. `find` gives the world's instance of a class, if it has one. */
export function injectionsOf(system: IECSSystemClass, find: (type: InjectableClass) => unknown): unknown[] {
  const types: InjectableClass[] = Reflect.get(system, INJECTS) ?? [];
  // An inherited list describes the parent's constructor, not one that this class declares.
  if (system.length > (Object.hasOwn(system, INJECTS) ? types.length : 0)) {
    throw badGame(
      `${describeParameter(system, Object.hasOwn(system, INJECTS) ? types.length : 0)} has no type at run time. ` +
        "Mark the class `@ECSSystem()`. Under Vite or Vitest, add the plugin from `tickwork/vite`; " +
        "elsewhere, set `experimentalDecorators` and `emitDecoratorMetadata` in tsconfig.json. " +
        "With a compiler that cannot emit metadata, list the classes: `@ECSSystem(Position, MovingFilter)`.",
    );
  }
  return types.map((type, position) => {
    const instance = typeof type === "function" ? find(type) : undefined;
    if (instance !== undefined) return instance;
    throw badGame(`${describeParameter(system, position)} ${whyNotInjected(type)}`);
  });
}

function whyNotInjected(type: InjectableClass | undefined): string {
  if (type === undefined || type.name === "Object" || type.name === "Function") {
    return "has a type that is not a class at run time. Give it a class as its type, imported without `type`.";
  }
  if (type.prototype instanceof Signal) {
    return `is a \`${type.name}\`, which is not listed in \`signals\`. Add it there.`;
  }
  return (
    `is a \`${type.name}\`, which this world cannot inject. It has its schema's components, filters, singletons ` +
    "and player resources, the signals listed in `signals`, EntitiesManager, PRNG, ECSConfig, AbstractInputProvider and Match. " +
    "Physics needs the matching `simulationType` in the schema."
  );
}

function describeParameter(system: IECSSystemClass, position: number): string {
  const name = /\bconstructor\s*\(([^)]*)\)/.exec(String(system))?.[1].split(",")[position]?.trim();
  return `Parameter ${position + 1}${name ? ` (\`${name}\`)` : ""} of the system \`${system.name}\``;
}
