/** After erasure by receipt, this browser forgets the run too. */

import { embedded } from "../dom.js";
import { createStore } from "./store.js";

const token = embedded("erased");
const store = createStore(() => localStorage, history);
for (const key of store.keys()) {
  if (store.get(key)?.token === token) store.set(key, undefined);
}
