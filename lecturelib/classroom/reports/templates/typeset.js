// Typesets each element of class "tex". One that cannot be typeset keeps its TeX.
window.typesetting = (async () => {
  // jupyterlab-myst uses KaTeX, which knows these names. MathJax does not.
  const synonyms = {
    "\\mathbb{R}": "R Reals reals", "\\mathbb{N}": "N natnums", "\\mathbb{Z}": "Z",
    "\\mathbb{C}": "Complex cnums", "\\boldsymbol": "bm", "\\mathbf": "bold",
    "\\operatorname*{arg\\,min}": "argmin", "\\operatorname*{arg\\,max}": "argmax",
    "\\operatorname*{plim}": "plim", "\\langle": "lang", "\\rangle": "rang",
    "\\mathopen{[\\![}": "llbracket", "\\mathclose{]\\!]}": "rrbracket",
    "\\emptyset": "empty", "\\in": "isin", "\\subset": "sub", "\\subseteq": "sube",
    "\\supseteq": "supe", "\\exists": "exist", "\\infty": "infin", "\\pm": "plusmn",
    "\\cdot": "sdot", "\\rightarrow": "rarr", "\\leftarrow": "larr", "\\Rightarrow": "Rarr rArr",
    "\\Leftarrow": "Larr lArr", "\\leftrightarrow": "harr lrarr",
    "\\Leftrightarrow": "Harr hArr Lrarr lrArr", "\\newcommand": "providecommand",
    "\\def": "gdef", "\\textit": "emph", "": "global",
    "\\mathrm{A}": "Alpha", "\\mathrm{B}": "Beta", "\\mathrm{E}": "Epsilon", "\\mathrm{Z}": "Zeta",
    "\\mathrm{H}": "Eta", "\\mathrm{I}": "Iota", "\\mathrm{K}": "Kappa", "\\mathrm{M}": "Mu",
    "\\mathrm{N}": "Nu", "\\mathrm{P}": "Rho", "\\mathrm{T}": "Tau", "\\mathrm{X}": "Chi",
  };
  const macros = Object.fromEntries(
    Object.entries(synonyms).flatMap(([tex, names]) => names.split(" ").map((name) => [name, tex])),
  );

  // KaTeX also breaks lines outside an environment, and allows a tag inside "aligned".
  function adapted(tex) {
    if (tex.includes("\\tag")) {
      return tex.replace(/^\\begin\{aligned\}(.*\\tag.*)\\end\{aligned\}$/s, "\\begin{align}$1\\end{align}");
    }
    return tex.includes("\\\\") && !tex.includes("\\begin") ? `\\displaylines{${tex}\n}` : tex;
  }

  // TeX can set these, as with \mmlToken and \bbox, and the sanitizer has not seen them.
  function disarm({ data }) {
    data.root.walkTree((node) => {
      const attributes = node.attributes?.getAllAttributes() ?? {};
      for (const name of ["href", "src", "id", "class", "style", "fontfamily"]) delete attributes[name];
    });
  }

  async function startMathJax() {
    const packed = atob(document.getElementById("packed-mathjax").textContent);
    const bytes = new Blob([Uint8Array.from(packed, (character) => character.charCodeAt(0))]);
    const engine = document.createElement("script");
    engine.text = await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).text();
    window.MathJax = {
      loader: { failed() {} },
      startup: { typeset: false, input: ["tex"], output: "chtml", handler: "HTMLHandler", adaptor: "browserAdaptor" },
      tex: {
        macros: { ...macros, require: ["", 1] }, // every package is loaded already
        packages: { "[-]": ["action", "autoload", "html", "noerrors", "require"] },
        formatError(_, error) { throw error; },
      },
    };
    document.head.append(engine);
    await MathJax.startup.promise;
    MathJax.startup.input[0].postFilters.add(disarm);
    MathJax.startup.output.font.constructor.defaultFonts = {}; // the page brings its own
  }

  function typeset(element) {
    const display = element.classList.contains("display");
    const tex = element.textContent;
    try {
      element.replaceChildren(MathJax.tex2chtml(display ? adapted(tex) : tex, { display, scale: 1.13 }));
      element.classList.add("typeset");
    } catch (error) {
      element.title = error.message;
    }
  }

  await startMathJax();
  // A macro lasts to the end of the page. The student's formulas go last, so change no others.
  document.querySelectorAll(".prose:not(.written) .tex").forEach(typeset);
  document.querySelectorAll(".prose.written .tex").forEach(typeset);
  document.head.append(MathJax.chtmlStylesheet());
  document.getElementById("untypeset")?.remove();
})();
