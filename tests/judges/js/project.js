// One loaded project, in the official VM or in TurboWarp's fork of it.
'use strict';

const FRAME_MS = 1000 / 30;
const WAITING_ON_PROMISE = 1;
const THREAD_DONE = 4;
const nativeRandom = Math.random;

function only(candidates, what) {
    if (candidates.length === 1) return candidates[0];
    throw new Error(candidates.length ? `Several targets have ${what}` : `Nothing has ${what}`);
}

// Not enumerable, so that Scratch neither saves nor draws it, and keeps its caches.
function hide(container, entry) {
    Object.defineProperty(container, entry.id, {value: entry});
    return entry;
}

function stateOf(target) {
    const valuesOf = type => Object.fromEntries(Object.values(target.variables)
        .filter(variable => variable.type === type)
        .map(variable => [variable.name, variable.value]));
    const state = {variables: valuesOf(''), lists: valuesOf('list'), costume: target.currentCostume + 1};
    if (target.isStage) return state;
    const {x, y, direction, size, visible} = target;
    const clones = target.isOriginal ? target.sprite.clones.filter(clone => clone !== target) : [];
    return {...state, x, y, direction, size, visible, clones: clones.map(stateOf)};
}

// The script `repeat (times) [the custom block (a) (b)...]`. Its inputs are variables, so that it
// is made once, and TurboWarp compiles it once, whatever the arguments.
class Caller {
    static made = 0;

    constructor(target, proccode) {
        this.target = target;
        this.proccode = proccode;
        const [, argumentIds] = target.blocks.getProcedureParamNamesIdsAndDefaults(proccode);
        this.times = this.addVariable();
        this.parameters = argumentIds.map(() => this.addVariable());
        const call = this.addBlock(
            'procedures_call',
            argumentIds.map((id, index) => [id, this.addReporter(this.parameters[index])]),
            {mutation: {proccode, argumentids: JSON.stringify(argumentIds)}});
        this.top = this.addBlock(
            'control_repeat', [['TIMES', this.addReporter(this.times)], ['SUBSTACK', call]]);
    }

    addVariable() {
        const id = `judge ${Caller.made++}`;
        return hide(this.target.variables, {id, name: id, type: '', value: 0, isCloud: false});
    }

    addReporter({id}) {
        return this.addBlock('data_variable', [], {fields: {VARIABLE: {name: 'VARIABLE', id, value: id}}});
    }

    addBlock(opcode, children, extra = {}) {
        const id = `judge ${Caller.made++}`;
        const inputs = {};
        for (const [name, child] of children) {
            inputs[name] = {name, block: child.id, shadow: null};
            child.parent = id;
        }
        const block = {id, opcode, inputs, fields: {}, next: null, parent: null, ...extra};
        return hide(this.target.blocks._blocks, block);
    }

    start(values, times) {
        if (values.length !== this.parameters.length) {
            throw new Error(`"${this.proccode}" takes ${this.parameters.length} arguments`);
        }
        this.times.value = times;
        this.parameters.forEach((parameter, index) => (parameter.value = values[index]));
        return this.target.runtime._pushThread(this.top.id, this.target);
    }
}

class ProjectData {
    constructor(vm) {
        this.vm = vm;
        this.runtime = vm.runtime;
    }

    targets(sprite = null) {
        const originals = this.runtime.targets.filter(target => target.isOriginal);
        if (sprite === null) return originals;
        return [only(originals.filter(target => target.getName() === sprite), `the name "${sprite}"`)];
    }

    variable({name, type, sprite}) {
        const found = this.targets(sprite)
            .map(target => target.lookupVariableByNameAndType(name, type, sprite === null));
        return only(found.filter(Boolean), `a ${type || 'variable'} "${name}"`);
    }

    read(which) {
        return this.variable(which).value;
    }

    write({value, ...which}) {
        Object.assign(this.variable(which), {value, _monitorUpToDate: false});
    }

    state() {
        return Object.fromEntries(this.targets().map(target => [target.getName(), stateOf(target)]));
    }

    async save({sprite}) {
        const saving = sprite === null ?
            this.vm.saveProjectSb3() : this.vm.exportSprite(this.targets(sprite)[0].id);
        return new Uint8Array(await (await saving).arrayBuffer());
    }

    async duplicateSprite({sprite}) {
        await this.vm.duplicateSprite(this.targets(sprite)[0].id);
    }

    rename({name, type, sprite, to}) {
        const [target] = this.targets(sprite);
        const {id} = target.lookupVariableByNameAndType(name, type);
        this.vm.setEditingTarget(target.id);
        target.blocks.blocklyListen({type: 'var_rename', varId: id, newName: to});
    }

    async addSprite({data}) {
        await this.vm.addSprite(data);
    }
}

class Project extends ProjectData {
    callers = [];
    random = nativeRandom;

    constructor(vm) {
        super(vm);
        this.runtime.currentStepTime = FRAME_MS;
    }

    seed({seed}) {
        // A 64-bit linear congruential generator, with Knuth's constants.
        let state = BigInt(seed);
        this.random = () => {
            state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
            return Number(state >> 11n) / 2 ** 53;
        };
        this.random(); // the first draws of neighbouring seeds are alike
    }

    liveThreads() {
        return this.runtime.threads.filter(thread => !thread.updateMonitor && !thread.isKilled);
    }

    // Runs frames back to back until `isOver()`, or a limit. Returns how many.
    async play(isOver, {frames = Infinity, seconds = 60}) {
        const deadline = Date.now() + seconds * 1000;
        let played = 0;
        if (Math.random !== this.random) Math.random = this.random;
        while (!isOver() && played < frames && Date.now() < deadline) {
            this.runtime._step();
            played++;
            await null; // lets a block's promise settle
            const live = this.liveThreads();
            if (live.length && live.every(thread => thread.status === WAITING_ON_PROMISE)) {
                await new Promise(resolve => setTimeout(resolve, FRAME_MS));
            }
        }
        return played;
    }

    caller(proccode, sprite) {
        const owners = this.targets(sprite).filter(({blocks}) => blocks.getProcedureDefinition(proccode));
        const target = only(owners, `a block "${proccode}"`);
        let caller = this.callers.find(made => made.target === target && made.proccode === proccode);
        if (!caller) this.callers.push(caller = new Caller(target, proccode));
        return caller;
    }

    async call({proccode, values, sprite, seconds, times = 1}) {
        const thread = this.caller(proccode, sprite).start(values, times);
        const isOver = () => thread.status === THREAD_DONE || !this.runtime.threads.includes(thread);
        await this.play(isOver, {seconds});
        if (!isOver()) {
            this.runtime.stopAll();
            throw new Error(`"${proccode}" did not finish in time`);
        }
    }

    async callEach({proccode, rows, result, sprite}) {
        const owner = this.caller(proccode, sprite).target.getName();
        const variable = this.variable({name: result, type: '', sprite: owner});
        const results = [];
        for (const values of rows) {
            await this.call({proccode, values, sprite: owner});
            results.push(variable.value);
        }
        return results;
    }

    async greenFlag({answers = [], ...limits}) {
        const said = [];
        let asking = false;
        const hear = text => text === '' || said.push(String(text));
        const onSay = (target, kind, text) => hear(text);
        const onQuestion = question => {
            asking = question !== null;
            if (asking) hear(question);
        };
        const isOver = () => {
            while (asking && answers.length) {
                asking = false;
                this.runtime.emit('ANSWER', answers.shift());
            }
            return asking || !this.liveThreads().length;
        };
        this.runtime.on('SAY', onSay).on('QUESTION', onQuestion);
        try {
            this.runtime.updateCurrentMSecs(); // the timer starts from it
            this.runtime.greenFlag();
            const frames = await this.play(isOver, limits);
            const ended = !isOver() ? 'limit' : asking ? 'asking' : 'done';
            return {said, ended, frames};
        } finally {
            this.runtime.removeListener('SAY', onSay).removeListener('QUESTION', onQuestion);
        }
    }

    async repeat(job, times) {
        if (job.proccode !== null) return this.call({...job, times});
        for (let run = 0; run < times; run++) {
            const {ended} = await this.greenFlag({seconds: 600});
            if (ended !== 'done') throw new Error(`A timed run ended with "${ended}"`);
        }
    }
}

if (typeof module === 'object') module.exports = {Project};
