// Plain colours for GLSL and Slang, which VS Code does not know. A grammar in the manifest would
// compete with those of real language extensions, whereas this steps aside for them.
const vscode = require('vscode');

const KINDS = {
    comment: /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))/,
    string: /"(?:\\.|[^"\\\n])*"/,
    macro: /#[ \t]*\w+/,
    keyword: RegExp(`\\b(?:${`attribute break buffer case cbuffer const continue default discard do else
        enum extension false flat for groupshared highp if import in inout interface layout let lowp
        mediump namespace out precision public readonly register return shared static struct switch
        true typedef uniform var volatile while writeonly`.split(/\s+/).join('|')})\\b`),
    type: /\b(?:void|(?:bool|u?int|half|float|double)(?:\d+_t)?(?:\d(?:x\d)?)?|(?:[bdiu]|[fiu]\d+)?(?:vec\d|mat\d(?:x\d)?)|[iu]?(?:sampler|image|texture)[123BC]\w*)\b/,
    number: /(?:\b\d|\.\d)(?:[eE][-+]\d|[\w.])*/,
    function: /\b\w+(?=[ \t]*\()/,
};
const LEGEND = new vscode.SemanticTokensLegend(Object.keys(KINDS));
const TOKEN = RegExp(Object.values(KINDS).map(pattern => `(${pattern.source})`).join('|'), 'g');

/** @param {string} language */
const hasGrammar = language => vscode.extensions.all.some(
    extension => extension.packageJSON.contributes?.grammars?.some(
        (/** @type {{language?: string}} */ grammar) => grammar.language === language));

/** @param {vscode.TextDocument} document */
function provideDocumentSemanticTokens(document) {
    const builder = new vscode.SemanticTokensBuilder(LEGEND);
    for (const match of document.getText().matchAll(TOKEN)) {
        const kind = match.slice(1).findIndex(group => group !== undefined);
        const {line, character} = document.positionAt(match.index);
        // A token may not span lines.
        match[0].split(/\r?\n/).forEach((piece, i) => {
            if (piece)
                builder.push(line + i, i ? 0 : character, piece.length, kind);
        });
    }
    return builder.build();
}

exports.offerColours = () => ['glsl', 'slang'].filter(language => !hasGrammar(language)).map(
    language => vscode.languages.registerDocumentSemanticTokensProvider(
        {language}, {provideDocumentSemanticTokens}, LEGEND));
