/** How the server listens for WebTransport. Every setting has a default that needs no set-up. */
export interface WebTransportOptions {
  /** The UDP port. Default: the HTTP port's number, or any free one if that is taken. */
  readonly port?: number;
  /** The IP address to listen on. Default: the HTTP server's. */
  readonly host?: string;
  /** The host that clients dial. Default: the one by which they reached the server. */
  readonly publicHost?: string;
  /** The port that clients dial, where something maps it to `port`. */
  readonly publicPort?: number;
  /** PEM files of your own, read again when they change. Default: a self-signed certificate that renews itself. */
  readonly certificate?: CertificateFiles;
}

/** The paths of a certificate chain and its private key. */
export interface CertificateFiles {
  readonly cert: string;
  readonly key: string;
}
