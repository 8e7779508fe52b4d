import type { Rapier } from "./rapier.ts";

interface Exports {
  readonly memory: WebAssembly.Memory;
  __wbindgen_add_to_stack_pointer(bytes: number): number;
}

type Instantiate = (
  bytes: BufferSource,
  imports?: WebAssembly.Imports,
) => Promise<WebAssembly.WebAssemblyInstantiatedSource>;

/**
 * The WebAssembly instance under a Rapier that nothing else uses. Rapier's bindings make one instance and
 * hide it, but a panic leaves its stack pointer adrift, and a watchdog may stop it halfway through an
 * allocation. So the bindings are given a facade of its exports, behind which it can be mended or replaced.
 */
export class WasmInstance {
  readonly #module: WebAssembly.Module;
  readonly #imports: WebAssembly.Imports;
  readonly #facade: Record<string, unknown> = {};
  #exports!: Exports;
  #stackTop = 0;
  /** The static data, and so the allocator's books, as they were before any world was made. */
  #statics = new Uint8Array();

  private constructor(module: WebAssembly.Module, imports: WebAssembly.Imports) {
    this.#module = module;
    this.#imports = imports;
  }

  /** Initialises a Rapier. Gives `undefined` if something else already has. */
  static async capture(rapier: Rapier): Promise<WasmInstance | undefined> {
    const host = WebAssembly as unknown as { instantiate: Instantiate & { capturing?: Promise<unknown> } };
    while (host.instantiate.capturing) await host.instantiate.capturing;
    const original = host.instantiate;
    let captured: WasmInstance | undefined;
    const intercept: Instantiate = async (bytes, imports = {}) => {
      const made = await original(bytes, imports);
      if (!Object.keys(imports).some((name) => name.startsWith("./rapier_wasm"))) return made;
      captured = new WasmInstance(made.module, imports);
      captured.#adopt(made.instance);
      // An object with hundreds of members is a slow dictionary, unless it is a prototype.
      return { module: made.module, instance: { exports: Object.create(captured.#facade) } };
    };
    const started = Promise.resolve()
      .then(() => rapier.init())
      .finally(() => {
        host.instantiate = original;
      });
    host.instantiate = Object.assign(intercept, { capturing: started.catch(() => undefined) });
    await started;
    if (captured) captured.#keepStatics(rapier);
    return captured;
  }

  get memoryBytes(): number {
    return this.#exports.memory.buffer.byteLength;
  }

  /** Gives back the stack that a call held when it was cut short. */
  resetStack(): void {
    const move = this.#exports.__wbindgen_add_to_stack_pointer;
    move(this.#stackTop - move(0));
  }

  /** Makes the allocator forget all it has, and take new pages. What is in the old ones can still be read, but not freed. */
  resetAllocator(): void {
    new Uint8Array(this.#exports.memory.buffer).set(this.#statics, this.#stackTop);
  }

  /** Starts a new instance. Every Rapier object made so far is void, and must not be freed. */
  replace(rapier: Rapier): void {
    const old = this.#exports.memory;
    this.#adopt(new WebAssembly.Instance(this.#module, this.#imports));
    // This detaches the old buffer, which is how the bindings know to drop their views of it.
    old.grow(0);
    this.#keepStatics(rapier);
  }

  #adopt({ exports }: WebAssembly.Instance): void {
    for (const [name, member] of Object.entries(exports)) {
      // A finalizer may hold a pointer into an instance that is gone. We free what we make, so none is heeded.
      this.#facade[name] = /^__wbg_\w+_free$/.test(name)
        ? (pointer: number, isFinalizer: number) => isFinalizer || (member as CallableFunction)(pointer, 0)
        : member;
    }
    this.#exports = exports as unknown as Exports;
    this.#stackTop = this.#exports.__wbindgen_add_to_stack_pointer(0);
  }

  #keepStatics(rapier: Rapier): void {
    const { memory } = this.#exports;
    this.#statics = new Uint8Array(memory.buffer).slice(this.#stackTop);
    // The allocator starts on the rest of the last static page, so no world may be put there.
    const initialBytes = memory.buffer.byteLength;
    while (memory.buffer.byteLength === initialBytes) rapier.VectorOps.intoRaw({ x: 0, y: 0, z: 0 });
  }
}
