// Unpacks a packed receipt, whose format is in docs/receipts.md.

import { fromBase64url, toBase64url } from "./base64.js";
import { DICTIONARY } from "./packing-1.js";
import { Problem } from "./problem.js";

const PREFIX = "rs1.";
const SIGNATURE_BYTES = 64;
const MAX_UNPACKED_BYTES = 4_000_000;
const DOT = ".".charCodeAt(0);

/**
 * The receipt as it was signed. One that is not packed comes back as it is.
 * @param {string} text
 */
export async function unpack(text) {
  if (!text.startsWith(PREFIX)) return text;
  try {
    const bytes = fromBase64url(text.slice(PREFIX.length));
    const signed = await inflate(bytes.subarray(SIGNATURE_BYTES));
    const dot = signed.indexOf(DOT);
    const signature = bytes.subarray(0, SIGNATURE_BYTES);
    return [signed.subarray(0, dot), signed.subarray(dot + 1), signature]
      .map(toBase64url)
      .join(".");
  } catch {
    throw new Problem("This packed receipt is damaged or cut short.");
  }
}

/**
 * DecompressionStream takes no dictionary, so that goes in front, as a stored block.
 * @param {Uint8Array<ArrayBuffer>} deflated
 */
async function inflate(deflated) {
  const size = DICTIONARY.length;
  const blockHeader = Uint8Array.of(0, size, size >> 8, ~size, ~size >> 8);
  let length = -size;
  const bounded = new TransformStream({
    transform(chunk, output) {
      length += chunk.length;
      if (length > MAX_UNPACKED_BYTES) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
  const inflated = new Blob([blockHeader, DICTIONARY, deflated])
    .stream()
    .pipeThrough(new DecompressionStream("deflate-raw"))
    .pipeThrough(bounded);
  return new Uint8Array(await new Response(inflated).arrayBuffer(), size);
}
