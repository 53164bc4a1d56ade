// Evaluates each line of its input, as a browser's console would, and prints the outcome.

import { createInterface } from "node:readline";

globalThis.MapStorage = class extends Map {
  getItem = this.get;
  setItem = this.set;
  removeItem = this.delete;
  key = (index) => [...this.keys()][index];
  get length() {
    return this.size;
  }
};

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await (0, eval)(JSON.parse(line))));
}
