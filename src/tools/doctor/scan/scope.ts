import type { Values } from "./values.ts";

/** A variable. */
export interface Binding {
  values: Values;
  /** It was made as the modules loaded: at the top level, or in a closure made there. */
  readonly shared: boolean;
  setByInit?: boolean;
}

/** The variables of one block, in one call. `this` and `super` are kept as variables too. */
export class Scope {
  readonly #bindings = new Map<string, Binding>();
  /** Where `var` declares, and where returned and yielded values gather. */
  readonly functionScope: Scope;
  returned: Values = [];

  constructor(
    readonly parent: Scope | undefined,
    readonly shared: boolean,
    isFunction = false,
  ) {
    this.functionScope = parent && !isFunction ? parent.functionScope : this;
  }

  block(): Scope {
    return new Scope(this, this.shared);
  }

  /** The variable of this name in this very scope, made if need be. */
  declare(name: string, values: Values = []): Binding {
    const binding = this.#bindings.get(name) ?? { values, shared: this.shared };
    this.#bindings.set(name, binding);
    return binding;
  }

  find(name: string): Binding | undefined {
    return this.#bindings.get(name) ?? this.parent?.find(name);
  }
}
