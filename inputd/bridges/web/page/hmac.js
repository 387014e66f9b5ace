// The answer to a bridge's challenge, for the live page and for the TypeScript client.
// A browser has `crypto.subtle` only on HTTPS and loopback, and a key is needed just elsewhere.

const PRIMES = [];
for (let number = 2; PRIMES.length < 64; number++) if (PRIMES.every((prime) => number % prime)) PRIMES.push(number);

/** The first 32 bits of the fraction of a root, of which FIPS 180-4 makes its constants. Exact, unlike `Math.cbrt`. */
function rootBits(prime, degree) {
  const scaled = BigInt(prime) << (32n * degree);
  let root = 0n;
  for (let bit = 1n << 40n; bit; bit >>= 1n) if ((root | bit) ** degree <= scaled) root |= bit;
  return Number(root & 0xffffffffn);
}

const rotated = (word, bits) => (word >>> bits) | (word << (32 - bits));

function sha256(bytes, start, rounds) {
  const padded = new DataView(new ArrayBuffer(Math.ceil((bytes.length + 9) / 64) * 64));
  [...bytes, 0x80].forEach((byte, at) => padded.setUint8(at, byte));
  padded.setUint32(padded.byteLength - 4, bytes.length * 8);
  let state = start;
  for (let block = 0; block < padded.byteLength; block += 64) {
    const words = Array.from({ length: 16 }, (_, at) => padded.getUint32(block + 4 * at));
    let [a, b, c, d, e, f, g, h] = state;
    for (let at = 0; at < 64; at++) {
      const [early, late] = [words[at + 1], words[at + 14]];
      const mixed = (rotated(early, 7) ^ rotated(early, 18) ^ (early >>> 3)) + (rotated(late, 17) ^ rotated(late, 19) ^ (late >>> 10));
      words.push((words[at] + words[at + 9] + mixed) | 0);
      const first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g)) + rounds[at] + words[at];
      const second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    }
    state = [a, b, c, d, e, f, g, h].map((word, at) => (word + state[at]) | 0);
  }
  return state.flatMap((word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 0xff));
}

/** `key` is 64 hexadecimal digits. */
export function answerTo(nonce, key) {
  const start = PRIMES.slice(0, 8).map((prime) => rootBits(prime, 2n));
  const rounds = PRIMES.map((prime) => rootBits(prime, 3n));
  const block = key.padEnd(128, "0").match(/../g).map((digits) => parseInt(digits, 16));
  const keyed = (pad, bytes) => sha256([...block.map((byte) => byte ^ pad), ...bytes], start, rounds);
  const mac = keyed(0x5c, keyed(0x36, new TextEncoder().encode(`websocket ${nonce}`)));
  return mac.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
