/** On any other, rwebtransport would start a Rust compiler when it is first used. */
const PREBUILT_PLATFORMS = ["darwin-arm64", "linux-arm64", "linux-x64", "win32-x64"];

/** Loads Node's WebTransport, or throws the reason that it cannot. The name is kept from bundlers. */
export async function importNodeLibrary<Library>(name = "rwebtransport"): Promise<Library> {
  const obstacle = nodeObstacle();
  if (obstacle) throw new Error(obstacle);
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name).catch((cause) => {
    const isMissing = cause?.code === "ERR_MODULE_NOT_FOUND";
    throw isMissing ? new Error(`${name} is not installed. Run npm install on this Node`) : cause;
  });
}

/** Why this Node cannot run the library, if it cannot. */
export function nodeObstacle(): string | undefined {
  const { versions, platform, arch } = globalThis.process;
  if (!/^2[46]\./.test(versions.node)) return `it needs Node 24 or 26, and this is ${versions.node}`;
  return PREBUILT_PLATFORMS.includes(`${platform}-${arch}`)
    ? undefined
    : `it has no build for ${platform}-${arch}`;
}

/** The browser's class, or Node's. */
export async function webTransportClass(): Promise<typeof WebTransport> {
  if (globalThis.WebTransport) return globalThis.WebTransport;
  if (!globalThis.process?.versions?.node)
    throw new Error("this browser has none, or the page is not secure");
  const library = await importNodeLibrary<{ WebTransport: typeof WebTransport }>();
  return class extends library.WebTransport {
    declare readonly core: { shutdown(): void };

    /** A close waits for the handshake, so with UDP blocked it would keep the process alive for 30 s. */
    override close(): void {
      super.close();
      setTimeout(() => this.core.shutdown(), 50).unref();
    }
  };
}
