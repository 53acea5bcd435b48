/** After erasure by receipt, this browser forgets the run too. */

import { embedded } from "../web/dom.js";
import { createStore } from "./store.js";
import { allVisits, forgetWithdrawn } from "./visits.js";

const receipt = embedded("receipt");
const store = createStore(() => localStorage, history);
for (const { token, run } of allVisits(store)) {
  if (run?.receipt.replaceAll("-", "") === receipt) forgetWithdrawn(store, token);
}
