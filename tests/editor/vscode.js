// A real VS Code, served by code-server and used through Chromium as a person would use it.
const {execFileSync, spawn} = require('node:child_process');
const {randomUUID} = require('node:crypto');
const path = require('node:path');
const {chromium} = require('playwright-core');
const {PATIENCE, until} = require('../cli/dap/harness');

const TOOLS = path.dirname(process.execPath);
const CODE_SERVER = path.join(TOOLS, 'code-server');

const STOP_BUTTON = '.action-label.codicon-debug-stop';

const SETTINGS = {
    'chat.disableAIFeatures': true,
    'debug.internalConsoleOptions': 'openOnSessionStart',
    'debug.openDebug': 'openOnSessionStart',
    'debug.toolBarLocation': 'commandCenter',
    'editor.cursorBlinking': 'solid',
    'editor.minimap.enabled': false,
    'extensions.autoCheckUpdates': false,
    'extensions.ignoreRecommendations': true,
    'git.enabled': false,
    'telemetry.telemetryLevel': 'off',
    'workbench.tips.enabled': false,
    'workbench.colorTheme': 'Default Light Modern',
    'workbench.reduceMotion': 'on',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'workbench.startupEditor': 'none',
};

// These get keys, since the command palette is slow to open.
const COMMANDS = {
    'Add Conditional Breakpoint': ['editor.debug.action.conditionalBreakpoint'],
    'Add Logpoint': ['editor.debug.action.addLogPoint'],
    'Toggle Breakpoint': ['editor.debug.action.toggleBreakpoint'],
    'Run to Cursor': ['editor.debug.action.runToCursor'],
    'Show Explorer': ['workbench.view.explorer'],
    'Clear': ['workbench.debug.viewlet.action.removeAllBreakpoints', 'notifications.clearAll'],
};
const keyOf = name => `Control+Alt+Shift+F${Object.keys(COMMANDS).indexOf(name) + 1}`;

class VsCode {
    // The bench's folder is the home folder, and `project` in it is opened.
    async open(bench, project) {
        this.bench = bench;
        this.configure({});
        bench.write('data/User/settings.json', JSON.stringify(SETTINGS));
        bench.write('data/User/keybindings.json', JSON.stringify(Object.entries(COMMANDS).map(
            ([name, commands]) => ({key: keyOf(name).replace('Control', 'ctrl'), command: 'runCommands', args: {commands}}))));
        // Nothing is fetched, and no other user of this machine gets in.
        const env = {...bench.env, PATH: `${TOOLS}:/usr/bin:/bin`, EXTENSIONS_GALLERY: '{}', PASSWORD: randomUUID()};
        const folders = ['--user-data-dir', path.join(bench.folder, 'data')];
        execFileSync(CODE_SERVER, [...folders, '--install-extension', path.join(process.env.BUILD, 'shaderbreak.vsix')], {env});
        this.server = spawn(CODE_SERVER, [
            ...folders, '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check',
            '--disable-workspace-trust', '--disable-proxy'], {env, detached: true});
        let output = '';
        for (const stream of [this.server.stdout, this.server.stderr])
            stream.on('data', data => output += data);
        this.browser = await chromium.launch({
            executablePath: execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim(),
            args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
        });
        const [address] = await until(() => output.match(/http:\/\/127\.0\.0\.1:\d+\//), {toString: () => output});
        this.page = await this.browser.newPage({viewport: {width: 1100, height: 720}, extraHTTPHeaders: {'Accept-Encoding': 'identity'}});
        this.page.setDefaultTimeout(PATIENCE);
        await this.page.request.post(`${address}login`, {form: {password: env.PASSWORD}, maxRedirects: 0});
        await this.page.goto(`${address}?folder=${project}`);
        await this.see('.explorer-folders-view .monaco-list-row');
    }

    async close() {
        await this.browser?.close();
        if (this.server?.exitCode === null) {
            const ended = new Promise(resolve => this.server.on('close', resolve));
            process.kill(-this.server.pid, 'SIGKILL');
            await ended;
        }
    }

    configure(settings) {
        this.bench.write('data/Machine/settings.json', JSON.stringify(settings));
    }

    find(selector, hasText) {
        return this.page.locator(selector, {hasText});
    }

    see(selector, text) {
        return this.find(selector, text).first().waitFor();
    }

    press(key) {
        return this.page.keyboard.press(key);
    }

    // A button of the debug toolbar.
    click(name) {
        return this.find(`.command-center .action-label:not(.disabled):is([aria-label="${name}"], [aria-label^="${name} ("])`).click();
    }

    // Enter takes the first row, which must have `text` by then. The list closes if something else
    // takes the focus, and does not learn of what arrives late.
    async choose(input, text) {
        const row = this.find('.quick-input-list .monaco-list-row.focused', text);
        await until(async () => {
            try {
                await this.press('Control+P');
                await this.find('.quick-input-box input').fill(input, {timeout: 8000});
                await row.waitFor({timeout: 8000});
                return true;
            } catch {
                await this.press('Escape');
            }
        }, `${text} in the list for ${input}`);
        await this.press('Enter');
    }

    command(name) {
        return this.press(keyOf(name));
    }

    async goTo(file, line) {
        await this.choose(`${file}:${line}`, path.basename(file));
        await this.see(`.monaco-editor.focused[data-uri$="/${file}"]`);
        await this.see('.statusbar-item', `Ln ${line},`);
    }

    // `kind` is "Conditional Breakpoint" or "Logpoint".
    async breakAt(file, line, kind, text) {
        await this.goTo(file, line);
        if (kind) {
            await this.command(`Add ${kind}`);
            await this.see('.breakpoint-widget .monaco-editor.focused');
            await this.page.keyboard.insertText(text);
            await this.press('Enter');
        } else {
            await this.command('Toggle Breakpoint');
        }
        await this.see('.glyph-margin-widgets [class*=codicon-debug-breakpoint]');
    }

    start(name) {
        return this.choose(`debug ${name}`, name);
    }

    notified(text) {
        return this.see('.notification-list-item-message', text);
    }

    // The console has only the rows that are in view.
    async printed(text) {
        await this.find('.viewpane-filter input').fill(text);
        await this.see('.repl .monaco-list-row', text);
        await this.find('.viewpane-filter input').fill('');
    }

    stack(text) {
        return this.find('.pane', /^Call Stack/).filter({hasText: text}).waitFor();
    }

    async stoppedAt(line) {
        await this.see('.debug-call-stack .line-number', RegExp(`^${line}:`));
        await this.see('.debug-top-stack-frame-line');
        await this.see('.statusbar-item', `Ln ${line},`);
    }

    variable(name, value) {
        return this.find('.debug-variables .monaco-list-row')
            .filter({has: this.find('.name', RegExp(`^${name} ?[:=]?$`))})
            .filter({has: this.page.getByText(value, {exact: true})}).first().waitFor();
    }

    running() {
        return this.see(STOP_BUTTON);
    }

    ended() {
        return this.find(STOP_BUTTON).first().waitFor({state: 'detached'});
    }

    async reset() {
        await this.press('Escape');
        while (await this.find(STOP_BUTTON).count()) {
            await this.press('Shift+F5');
            await this.page.waitForTimeout(200);
        }
        await this.command('Clear');
        await this.find('.debug-breakpoints .breakpoint, .notification-list-item').first().waitFor({state: 'detached'});
    }
}

module.exports = {VsCode};
