import { afterEach, expect, it, vi } from "vitest";
import { waitForTurn } from "../../app/_site/turns.ts";

afterEach(() => vi.restoreAllMocks());

/** Makes each of the event loop's next iterations seem to take a millisecond. */
function keepBusy(iterations) {
  const busy = { done: 0 };
  vi.spyOn(performance, "now").mockImplementation(() => busy.done);
  const work = () => ++busy.done < iterations && setImmediate(work);
  setImmediate(work);
  return busy;
}

it("lets visitors go on in order, once the thread has nothing else to do", async () => {
  const busy = keepBusy(10);
  const order = [];
  await Promise.all([1, 2, 3].map((visitor) => waitForTurn().then(() => order.push([visitor, busy.done]))));
  expect(order).toEqual([1, 2, 3].map((visitor) => [visitor, 10]));
});

it("lets a visitor go on although the thread stays busy", async () => {
  const busy = keepBusy(100);
  await waitForTurn();
  expect(busy.done).toBe(21);
});
