// Keeps one element beside an anchor in a page that Anki draws, and redraws, by itself.
// Without the anchor there is no element. Python calls this function with its options.
({ id, anchor, position, html, ask }) => {
    if (document.body.hasAttribute(`data-${id}`)) return;
    document.body.setAttribute(`data-${id}`, "");
    const element = document.createElement("div");
    element.id = id;

    let shown;
    const place = (content) => {
        const beside = document.querySelector(anchor);
        if (!beside || !content) return element.remove();
        if (shown !== content) element.innerHTML = shown = content;
        if (!element.isConnected) beside.insertAdjacentElement(position, element);
    };
    const update = () => {
        if (!ask) return place(html);
        const path = location.pathname;
        window.pycmd?.(ask + path, (content) => path === location.pathname && place(content));
    };

    let timer;
    const observer = new MutationObserver(() => {
        timer ??= setTimeout(() => {
            timer = null;
            update();
        }, 30);
    });
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
    update();
}
