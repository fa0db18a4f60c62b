import { createHash } from "node:crypto";

/** Random choices that a seed repeats, for tests whose steps depend on real servers and so cannot be shrunk. */
export function seededRandom(seed) {
  let count = 0;
  const next = () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return { below, chance: (share) => next() < share, pick: (items) => items[below(items.length)] };
}
