/** The pages under /recordings/. */

import { followAnalyses } from "./live.js";
import { openTheatre } from "./theatre.js";
import { acceptFiles } from "./upload.js";

const [theatre, upload] = [".theatre", "[data-upload]"].map((name) => document.querySelector(name));
if (theatre instanceof HTMLElement) openTheatre(theatre);
if (upload instanceof HTMLElement) acceptFiles(upload);
if (document.querySelector("[data-busy]")) followAnalyses();
