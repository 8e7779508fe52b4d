/**
 * Lets an instance be used through a proxy, where its private fields are out of reach, by binding its methods and
 * accessors. The tag keeps Vue from making one at all, so that state does not pay for deep reactivity.
 */
export function proxySafe<Instance extends object>(instance: Instance): Instance {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors<object>(
    Object.getPrototypeOf(instance),
  );
  for (const member of Object.values<PropertyDescriptor>(members))
    for (const part of ["get", "set", "value"] as const) member[part] &&= member[part].bind(instance);
  return Object.defineProperties(instance, { ...members, [Symbol.toStringTag]: { value: "Tickwork" } });
}
