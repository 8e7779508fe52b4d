import type { ESTree } from "rolldown/utils";
import { callCollectionMethod, isCollectionMethod } from "./collections.ts";
import { callGlobal, constructGlobal } from "./globals.ts";
import { read, store } from "./members.ts";
import {
  ANY_ARGUMENTS,
  ANYTHING,
  type Call,
  each,
  Global,
  isCallable,
  isChoice,
  isPrimitive,
  type Key,
  NOTHING,
  Payload,
  SCALAR,
  Thing,
  union,
  unionOf,
  type Value,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";
import { noteHandedOver, noteLent } from "./writes.ts";

const TIDIES_TEXT = /^(?:trim|to(?:Lower|Upper)Case|normalize)$/;

/** Walks a call to each of `callees`, and gives what it might return. */
export function invoke(walk: Walk, callees: Values, call: Call): Values {
  const results = walk.memory.either(
    callees.filter((callee) => !isPrimitive(callee)),
    (callee) => {
      if (callee instanceof Global) return callGlobal(walk, callee.path, call);
      if (callee instanceof Thing && callee.invoke) return callee.invoke(call);
      return callUnseen(walk, call, callee instanceof Thing ? "package" : "unknown");
    },
  );
  return unionOf(callees.some((callee) => callee == null) ? [...results, NOTHING] : results);
}

/** Walks `receiver[key](...args)`. */
export function invokeMethod(walk: Walk, key: Key, call: Call): Values {
  return walk.memory.asking(() => invokeOnEach(walk, key, call), isChoice(call.self));
}

function invokeOnEach(walk: Walk, key: Key, call: Call): Values {
  // A variable that holds an object is taken to hold a scalar too, only so that it decides no branch.
  const self = call.self.every(isPrimitive)
    ? call.self
    : call.self.filter((one) => one == null || !isPrimitive(one));
  if (key !== undefined && isCollectionMethod(key)) {
    const builtIn = self.filter((receiver) => lacksOwnMethod(receiver, key));
    const others = self.filter((receiver) => !builtIn.includes(receiver));
    const results = others.map((receiver) =>
      receiver == null ? NOTHING : invokeOwnMethod(walk, receiver, key, call),
    );
    if (builtIn.length > 0) results.push(callCollectionMethod(walk, key, { ...call, self: builtIn }, others));
    return unionOf(results);
  }
  return each(self, (receiver) => {
    if (receiver == null) return NOTHING;
    if (receiver instanceof Payload && TIDIES_TEXT.test(`${key}`)) return [receiver];
    if (isPrimitive(receiver) || receiver instanceof Payload) return callUnseen(walk, call);
    return invokeOwnMethod(walk, receiver, key, call);
  });
}

/** Walks `new callee(...args)`. */
export function construct(walk: Walk, classes: Values, site: ESTree.Span, args: readonly Values[]): Values {
  return each(classes, (made) => {
    if (made instanceof Global) return constructGlobal(walk, made.path, { site, self: NOTHING, args });
    if (isPrimitive(made)) return [];
    if (!(made instanceof Thing) || made.kind === "foreign")
      return callUnseen(walk, { site, self: NOTHING, args }, "package");
    const instance = walk.make("object");
    instance.prototype = read(walk, [made], "prototype", site);
    (made.construct ?? made.invoke)?.({ site, self: [instance], args });
    return [instance];
  });
}

/**
 * A call into code that the scan does not read. It may call what it is handed, and change the objects;
 * a package may also call the functions in an object of options, or hand back a wrapper for them.
 */
export function callUnseen(
  walk: Walk,
  { site, self, args }: Call,
  whose: "author" | "package" | "unknown" = "unknown",
): Values {
  const isPackage = whose === "package";
  const handed = unionOf(args);
  if (isPackage) noteLent(walk, union(handed, self));
  if (whose !== "author") noteHandedOver(walk, site, isPackage ? union(handed, self) : handed);
  const objects = handed.filter((value): value is Thing => value instanceof Thing && !value.shared);
  const options = isPackage
    ? each(objects, (object) => unionOf([...(object as Thing).members.values()]))
    : [];
  const callbacks = union(handed, options).filter(isCallable);
  invoke(walk, callbacks, { site, self: ANYTHING, args: ANY_ARGUMENTS });
  for (const object of objects) store(object, undefined, ANYTHING);
  if (walk.phase !== "load") return ANYTHING;
  const result = walk.make("foreign");
  if (callbacks.length > 0) {
    result.invoke = (call) => {
      walk.guess(() => invoke(walk, callbacks, { ...call, args: ANY_ARGUMENTS }));
      return callUnseen(walk, call, "package");
    };
  }
  return [result, SCALAR, undefined];
}

/** `f.call`, `f.apply` and `f.bind`. */
function invokeIndirectly(walk: Walk, callee: Value, key: string, { site, args }: Call): Values {
  const [self = NOTHING, ...rest] = args;
  if (key === "call") return invoke(walk, [callee], { site, self, args: rest });
  if (key === "apply") {
    const items = read(walk, rest[0] ?? NOTHING, undefined, site);
    return invoke(walk, [callee], { site, self, args: ANY_ARGUMENTS.map(() => items) });
  }
  const bound = walk.make("object");
  bound.invoke = (call) => invoke(walk, [callee], { site: call.site, self, args: [...rest, ...call.args] });
  return [bound];
}

function invokeOwnMethod(walk: Walk, receiver: Value, key: Key, call: Call): Values {
  const isIndirect = key === "call" || key === "apply" || key === "bind";
  if (isIndirect && isCallable(receiver)) return invokeIndirectly(walk, receiver, key, call);
  if (receiver instanceof Thing && receiver.kind === "foreign") noteLent(walk, [receiver]);
  const methods = read(walk, [receiver], key, call.site);
  const onReceiver: Call = { ...call, self: [receiver] };
  // Only a built-in method, such as `toString`, can be missing and still be called.
  return methods.every(isPrimitive) ? callUnseen(walk, onReceiver) : invoke(walk, methods, onReceiver);
}

function lacksOwnMethod(receiver: Value, key: string): boolean {
  if (receiver instanceof Global || receiver == null) return false;
  if (!(receiver instanceof Thing)) return true;
  return receiver.kind !== "object" && receiver.kind !== "foreign" && !receiver.members.has(key);
}
