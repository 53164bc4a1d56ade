// Prints the faces that a seed gives for these dice, drawn in order.
//
//   node replay_stream.js SEED SIDES...

import { diceOf } from "../clients/js/src/rollseal.js";

const [seed, ...sides] = process.argv.slice(2);

try {
  if (!sides.length) throw new RangeError("Give a seed, then each die's sides, such as: 42 6 6 20");
  console.log(sides.map(Number).map(diceOf(seed)).join(" "));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
