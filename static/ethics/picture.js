// Stops the annotator's page at one screen, for the ethics document. Nothing is sent anywhere.

import { $, setup, show, showProgress } from "../annotate/screens.js";
import { loadTask, Trials } from "../annotate/trials.js";

if (setup.screen === "trial") {
  new Trials(await loadTask()).show(setup.trial);
  showProgress(0, setup.length);
  $("tools").hidden = false;
} else show(setup.screen);

// A frame that is out of view runs no animations or observers, and is printed all the same.
for (const animation of document.getAnimations()) animation.finish();
setInterval(() => innerWidth && parent.postMessage(document.body.offsetHeight, "*"), 300);
