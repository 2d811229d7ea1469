// The official VM under Node: a request a line on stdin, an answer a line on stdout.
// The argument is the node_modules folder.
'use strict';

const path = require('path');
const readline = require('readline');
const {pathToFileURL} = require('url');
const {promisify} = require('util');
const {Driver} = require('./driver.js');

// The VM logs to stdout, for each costume that it has no renderer for.
for (const level of ['log', 'info', 'debug', 'warn', 'error']) console[level] = () => {};

// A missing costume rejects once for each use. The load reports the first.
process.on('unhandledRejection', () => {});

const modules = path.resolve(process.argv[2]);
const installed = require('module').createRequire(path.join(modules, 'index.js'));
// By file path, since the package's Node bundle does not load.
const VirtualMachine = require(path.join(modules, '@scratch/scratch-vm/src/index.js'));
const {ScratchStorage} = installed('@scratch/scratch-storage');
const parseProject = promisify(installed('scratch-parser'));

function* blocksUnder(node) {
    if (node.isBlock) {
        const {category, id = null} = node.info;
        yield {text: node.stringify(), category, id};
    }
    for (const child of node.scripts ?? node.blocks ?? node.children ?? []) {
        yield* blocksUnder(child);
    }
}

class OfficialDriver extends Driver {
    createVm() {
        const vm = new VirtualMachine();
        vm.attachStorage(new ScratchStorage());
        return vm;
    }

    // CPU time, which other programs on the machine disturb least.
    // Windows counts it in steps too coarse for a sample.
    now() {
        if (process.platform === 'win32') return super.now();
        const {user, system} = process.cpuUsage();
        return (user + system) / 1e6;
    }

    async validate({data, isSprite}) {
        await parseProject(Buffer.from(data), isSprite);
    }

    async scratchblocks({text}) {
        const {parse} = await import(pathToFileURL(path.join(modules, 'scratchblocks/syntax/index.js')));
        return [...blocksUnder(parse(text))];
    }
}

(async () => {
    const driver = new OfficialDriver();
    for await (const line of readline.createInterface({input: process.stdin})) {
        process.stdout.write(`${await driver.answer(line)}\n`);
    }
    process.exit();
})();
