import type { Overwritten } from "./memory.ts";
import type { Values } from "./values.ts";

/** A variable. */
export interface Binding {
  values: Values;
  /** It was made as the modules loaded: at the top level, or in a closure made there. */
  shared: boolean;
}

/** The variables of one block, in one call. `this` and `super` are kept as variables too. */
export class Scope {
  readonly #bindings = new Map<string, Binding>();
  /** Where `var` declares, and where returned and yielded values gather. */
  readonly functionScope: Scope;
  returned: Values = [];
  /** For a function: what is overwritten on every way out so far, and whether it has returned. */
  atReturn: Overwritten | undefined;
  isOver = false;
  /** The same for each `break` and `continue` of its innermost loop or `switch`. */
  atJump: Overwritten | undefined;
  /** Whether the block's own statements set a local variable or return a result. */
  signals = false;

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

  /** A closure has been kept in a module, and with it the variables of the calls that made it. */
  share(): void {
    if (!this.functionScope.isOver) return;
    for (const binding of this.#bindings.values()) binding.shared = true;
    this.parent?.share();
  }

  find(name: string): Binding | undefined {
    return this.#bindings.get(name) ?? this.parent?.find(name);
  }
}
