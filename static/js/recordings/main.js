/** The pages under /recordings/. */

import { followAnalyses } from "./live.js";
import { acceptFiles } from "./upload.js";
import { openViewer } from "./viewer.js";

const [viewer, upload] = [".viewer", "[data-upload]"].map((name) => document.querySelector(name));
if (viewer instanceof HTMLElement) openViewer(viewer);
if (upload instanceof HTMLElement) acceptFiles(upload);
if (document.querySelector("[data-busy]")) followAnalyses();
