/** What the user does at the desk, done in that order however slowly the server answers. */

import { report } from "../ui/toasts.js";

export class Steps {
  #last = Promise.resolve();
  #failures = 0;

  /** Its failure is shown. */
  add(step) {
    this.#last = this.#last.then(step).catch((error) => {
      this.#failures++;
      report(error);
    });
  }

  /** For a step that counts on those before it: Accept, after a word that could not be added. */
  addUnlessFailed(step) {
    const failures = this.#failures;
    this.add(() => failures === this.#failures && step());
  }
}
