// Changes how nbgrader's marking screen saves. What is typed goes to the server as it is, and
// stays in its box, with a message, until the server has taken it.
(() => {
  const BOXES = ".score, .extra-credit, .comment, .scoring-buttons button";
  const views = [];
  let queue = Promise.resolve(); // one request at a time, so that the last one typed wins

  function announce(text, retry) {
    $("#trouble").prop("hidden", !text).find("span").text(text);
    $("#trouble button").off("click").on("click", retry);
  }

  async function put(url, fields) {
    const response = await fetch(url, {
      method: "PUT",
      headers: { "X-XSRFToken": getCookie("_xsrf") ?? "" },
      body: JSON.stringify(fields),
      redirect: "error",
      signal: AbortSignal.timeout(15000),
    }).catch(() => {
      throw new Error("The server does not answer. Keep this page open, and run 'mark' again.");
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    throw new Error(answer?.message ?? `The server answered ${response.status}.`);
  }

  function saveAll() {
    views.filter((view) => view.isUnsaved()).forEach((view) => view.save());
    return queue;
  }

  // `boxes` maps each of the model's fields to its box; a failure is shown after `place`.
  const carefully = (View, boxes, place) => View.extend({
    initialize() {
      this.pending = 0;
      this.$failure = $('<p class="unsaved" hidden>').insertAfter(this.$(place));
      View.prototype.initialize.call(this);
      this.stopListening(this.model, "change"); // it would redraw over what is being typed
      this.saved = this.typed();
      views.push(this);
    },

    typed() {
      return Object.fromEntries(Object.entries(boxes).map(([field, box]) => [field, this.$(box).val()]));
    },

    isUnsaved() {
      return Boolean(this.failure) || !_.isEqual(this.typed(), this.saved);
    },

    save() {
      const sent = this.typed();
      this.pending += 1;
      this.animateSaving();
      queue = queue
        .then(() => put(this.model.url(), sent))
        .then((stored) => this.accept(sent, stored), (error) => this.report(error.message))
        .finally(() => (this.pending -= 1));
    },

    accept(sent, stored) {
      this.model.set(stored);
      this.saved = sent;
      // Redrawing shows 2,5 as 2.5, but must not disturb a box that is in use.
      const typed = this.typed();
      this.render(Object.keys(boxes).filter((field) => typed[field] === sent[field]));
      this.animateSaved();
      this.report("");
    },

    render(fields = Object.keys(boxes)) {
      for (const field of fields) {
        const text = String(this.model.get(field) ?? "");
        if (this.$(boxes[field]).val() !== text) this.$(boxes[field]).val(text);
        if (this.saved) this.saved = { ...this.saved, [field]: text };
      }
      const isAwaited = Boolean(this.model.get("needs_manual_grade"));
      this.$score?.toggleClass("needs_manual_grade", isAwaited);
      this.$mark_graded?.toggle(isAwaited && this.model.get("manual_score") !== null);
    },

    report(failure) {
      this.failure = failure;
      this.$failure.text(`Not saved. ${failure}`).prop("hidden", !failure);
      if (failure) this.$glyph.stop(true, true).hide();
      const failed = views.find((view) => view.failure);
      announce(failed ? `Not saved: ${failed.model.get("name")}. ${failed.failure}` : "", saveAll);
    },
  });

  const scoreBoxes = { manual_score: ".score", extra_credit: ".extra-credit" };
  GradeUI = carefully(GradeUI, scoreBoxes, ".panel-heading").extend({
    give(score) {
      this.$score.val(score).select().focus();
      this.save();
    },
    assignFullCredit() {
      this.give(this.model.get("max_score"));
    },
    assignNoCredit() {
      this.$extra_credit.val("");
      this.give(0);
    },
  });
  CommentUI = carefully(CommentUI, { manual_comment: ".comment" }, ".panel-footer");

  // The keyboard's shortcuts leave through this, and so do the links.
  FormGrader.prototype.save = (leave) => queue.then(saveAll).then(leave);
  $(document).on("click", "nav a[href]", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { href } = event.currentTarget;
    formgrader.save(() => location.assign(href));
  });
  addEventListener("beforeunload", (event) => {
    if (views.some((view) => view.pending || view.isUnsaved())) event.preventDefault();
  });

  // nbgrader's own requests: fetching the marks, and flagging.
  $(document).ajaxError((_event, _request, { type }) => {
    const what = type === "GET" ? "The marks could not be loaded" : "The flag was not saved";
    announce(`${what}. Is 'mark' still running?`, () => location.reload());
  });

  $(() => {
    // A box of type "number" turns 2,5 into 25.
    $(".score, .extra-credit").attr({ type: "text", inputmode: "decimal", autocomplete: "off" });
    $(BOXES).prop("disabled", true); // until something listens to them
  });

  // nbgrader waits for the formulas through MathJax 2's interface, and then focuses a box.
  const configureScrolling = FormGrader.prototype.configureScrolling;
  FormGrader.prototype.configureScrolling = async function () {
    const fetched = [this.grades, this.comments].map((all) => new Promise((done) => all.once("sync", done)));
    await Promise.allSettled([window.typesetting, ...fetched]);
    $(BOXES).prop("disabled", false);
    window.MathJax ??= {};
    MathJax.Hub = { Startup: { signal: { Interest: (listener) => listener("End") } } };
    configureScrolling.call(this);
  };
})();
