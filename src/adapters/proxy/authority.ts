/** The certificate authority that sandboxes trust. Its keys never leave this process's memory. */
import {
  createHash,
  generateKeyPairSync,
  type KeyObject,
  randomBytes,
  sign,
  X509Certificate,
} from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { bits, integer, octets, oid, sequence, set, TRUE, tagged, text, time } from "./der.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
/** Longer than any process lives, so that nothing needs renewing. */
const LIFETIME_MS = 3650 * DAY_MS;
const ECDSA_WITH_SHA256 = sequence(oid("1.2.840.10045.4.3.2"));
const VERSION_3 = tagged(0xa0, integer(Buffer.of(2)));

const OIDS = {
  commonName: "2.5.4.3",
  subjectKeyIdentifier: "2.5.29.14",
  keyUsage: "2.5.29.15",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  authorityKeyIdentifier: "2.5.29.35",
  extendedKeyUsage: "2.5.29.37",
  serverAuth: "1.3.6.1.5.5.7.3.1",
};
const SIGNS_CERTIFICATES = bits(Buffer.of(0b0000_0100), 2);
const SIGNS_HANDSHAKES = bits(Buffer.of(0b1000_0000), 7);

interface Party {
  name: Buffer;
  publicKey: Buffer;
  privateKey: KeyObject;
  keyId: Buffer;
}

export class Authority {
  readonly certificate: X509Certificate;
  readonly #issuer = newParty("Factory proxy authority");
  readonly #server = newParty("Factory proxy");
  readonly #contexts = new LRUCache<string, SecureContext>({ max: 256 });

  constructor() {
    this.certificate = this.#certify(this.#issuer, [
      extension("basicConstraints", sequence(TRUE, integer(Buffer.of(0))), { critical: true }),
      extension("keyUsage", SIGNS_CERTIFICATES, { critical: true }),
    ]);
  }

  /** What a TLS server needs to answer under this name or address. */
  contextFor(host: string): SecureContext {
    const context = this.#contexts.get(host) ?? this.#issue(host);
    this.#contexts.set(host, context);
    return context;
  }

  #issue(host: string): SecureContext {
    const name = isIP(host)
      ? tagged(0x87, Buffer.from(ipaddr.parse(host).toByteArray()))
      : tagged(0x82, Buffer.from(host));
    const certificate = this.#certify(this.#server, [
      extension("keyUsage", SIGNS_HANDSHAKES, { critical: true }),
      extension("extendedKeyUsage", sequence(oid(OIDS.serverAuth))),
      extension("subjectAltName", sequence(name)),
    ]);
    const key = this.#server.privateKey.export({ type: "pkcs8", format: "pem" });
    return createSecureContext({ cert: certificate.toString(), key });
  }

  #certify(subject: Party, extensions: Buffer[]): X509Certificate {
    // Python 3.13 and later refuse a chain without these.
    const keyIds = [
      extension("subjectKeyIdentifier", octets(subject.keyId)),
      extension("authorityKeyIdentifier", sequence(tagged(0x80, this.#issuer.keyId))),
    ];
    const signed = sequence(
      VERSION_3,
      // The first byte keeps the serial number positive and in its shortest form.
      integer(Buffer.of(1, ...randomBytes(15))),
      ECDSA_WITH_SHA256,
      this.#issuer.name,
      // The clock of a container engine's virtual machine may be behind.
      sequence(time(new Date(Date.now() - 30 * DAY_MS)), time(new Date(Date.now() + LIFETIME_MS))),
      subject.name,
      subject.publicKey,
      tagged(0xa3, sequence(...extensions, ...keyIds)),
    );
    const signature = sign("sha256", signed, this.#issuer.privateKey);
    return new X509Certificate(sequence(signed, ECDSA_WITH_SHA256, bits(signature)));
  }
}

/** On P-256, because an RSA key takes a hundred times longer to make. */
function newParty(commonName: string): Party {
  const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const publicKey = keys.publicKey.export({ type: "spki", format: "der" });
  return {
    name: sequence(set(sequence(oid(OIDS.commonName), text(commonName)))),
    publicKey,
    privateKey: keys.privateKey,
    keyId: createHash("sha256").update(publicKey).digest().subarray(0, 20),
  };
}

function extension(name: keyof typeof OIDS, value: Buffer, { critical = false } = {}): Buffer {
  return sequence(oid(OIDS[name]), ...(critical ? [TRUE] : []), octets(value));
}
