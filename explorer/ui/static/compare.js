// Reports a click on any token of the comparison. Its class names the tokenizer, the text and the token.
export default ({ setTriggerValue }) => {
  const listening = new AbortController();
  window.compareClicks?.abort();
  window.compareClicks = listening;
  document.addEventListener(
    "click",
    ({ target }) => {
      const asked = target.closest?.(".asks")?.className.match(/ask-(\d+)-(\d+)-(\d+)/);
      if (!asked) return;
      setTriggerValue("asked", asked.slice(1).map(Number));
      document.querySelector(".st-key-why-compared")?.scrollIntoView({ block: "nearest" });
    },
    { signal: listening.signal },
  );
  return () => listening.abort();
};
