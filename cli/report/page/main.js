// Shows the view that the address names. All else that changes the view is a link, so Back works.
/* global data, byId, state, address, showList, returnToRow, showSite, showCoverage, returnToFile, showTraces */

const VIEWS = {sites: showList, site: showSite, coverage: showCoverage, traces: showTraces, messages() {}};
const tabs = [...document.querySelectorAll('nav a')];
const firstTab = !data.sites.length && ['traces', 'coverage'].find(byId) || 'sites';
let before = null;

function showView() {
    const now = state();
    const tab = tabs.some(each => each.dataset.view === now.view) ? now.view : firstTab;
    const view = tab === 'sites' && now.site ? 'site' : tab;
    for (const name of Object.keys(VIEWS))
        byId(name)?.toggleAttribute('hidden', name !== view);
    document.body.className = view;
    VIEWS[view](now);
    updateTabs();
    for (const each of tabs)
        each.setAttribute('aria-current', each.dataset.view === tab);
    document.title = [now.site ?? now.file, 'shaderbreak report'].filter(Boolean).join(' - ');
    if (view === 'site' || now.file) {
        scrollTo(0, 0);
        byId(view).querySelector('h2')?.focus({preventScroll: true});
        byId(view).querySelector('.chosen')?.scrollIntoView({block: 'center'});
    } else if (view === 'sites' && before?.site) {
        returnToRow(before.site);
    } else if (view === 'coverage' && before?.file) {
        returnToFile(before.file);
    }
    before = now;
}

function updateTabs() {
    for (const each of tabs)
        each.href = address({view: each.dataset.view === firstTab ? '' : each.dataset.view, site: '', file: '', line: ''});
}

document.onkeydown = event => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches('input'))
        return;
    const rel = {Escape: 'up', n: 'next', p: 'prev'}[event.key];
    if (rel) {
        document.querySelector(`main > :not([hidden]) a[rel=${rel}]`)?.click();
    } else if (event.key === '/' && !byId('sites').hidden) {
        event.preventDefault();
        byId('filter').focus();
    }
};

byId('plain').remove();
document.querySelector('nav').hidden = false;
byId('filter').addEventListener('input', updateTabs);
history.scrollRestoration = 'manual';
addEventListener('hashchange', showView);
showView();
