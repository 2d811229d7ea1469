// The real editor in a page. Its project is the driver's only one, and runs by itself.
'use strict';

const MARGIN = 24;

async function until(condition) {
    const deadline = Date.now() + 120_000;
    while (!condition()) {
        if (Date.now() > deadline) throw new Error(`The editor never reached ${condition}`);
        await new Promise(resolve => setTimeout(resolve, 20));
    }
}

// Blocks are laid out on the frame after they are made, and each comment is placed by a 1 ms timer.
async function settle() {
    await new Promise(resolve => setTimeout(resolve, 2));
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
}

// The editor does not export its workspace, so ask the React component that holds it.
function findWorkspace() {
    const host = document.querySelector('.injectionDiv')?.parentElement ?? {};
    let fiber = host[Object.keys(host).find(key => /^__react(Fiber|InternalInstance)/.test(key))];
    while (fiber && !fiber.stateNode?.workspace) fiber = fiber.return;
    return fiber?.stateNode.workspace;
}

class EditorDriver extends Driver {
    async start() {
        const app = document.getElementById('app');
        GUI.setAppElement(app);
        this.vm = await new Promise(onVmInit => {
            GUI.createStandaloneRoot(new GUI.EditorState({}), app).render({projectId: '0', onVmInit});
        });
        const isLoading = () => document.querySelector('[class*="loader_background"]');
        await until(() => this.vm.editingTarget && findWorkspace() && !isLoading());
        this.workspace = findWorkspace();
        return this.projects.push(new ProjectData(this.vm)) - 1;
    }

    // Redrawing the stage in software would take a core from the tests that follow.
    pause() {
        this.vm.stopAll();
        this.vm.runtime.quit();
    }

    async open({data}) {
        this.pause();
        // Scratch keeps the last project's monitors running, and they throw while there is no Stage.
        const {monitorBlocks} = this.vm.runtime;
        for (const id of [...monitorBlocks.getScripts()]) monitorBlocks.deleteBlock(id);
        await this.vm.loadProject(data);
        this.vm.runtime.start();
        await settle();
    }

    async upload({data}) {
        await this.vm.addSprite(data);
        await settle();
        return this.vm.editingTarget.getName();
    }

    async select({sprite}) {
        this.vm.setEditingTarget(this.projects[0].targets(sprite)[0].id);
        await settle();
    }

    drawn() {
        const isSignature = block => block?.type === 'procedures_prototype';
        const isDrawn = block => block.getSvgRoot().isConnected && block.height > 0;
        return this.workspace.getAllBlocks(false)
            .filter(block => !block.isShadow() && !isSignature(block) && !isSignature(block.getParent()))
            .filter(isDrawn)
            .map(block => ({opcode: block.type, isTop: !block.getParent()}));
    }

    // In the units of project.json, whatever the zoom.
    boxes() {
        const origin = this.workspace.getCanvas().getScreenCTM();
        const box = (kind, label, element) => {
            const {x, y, width, height} = element.getBoundingClientRect();
            return {
                kind,
                label,
                x: (x - origin.e) / origin.a,
                y: (y - origin.f) / origin.d,
                width: width / origin.a,
                height: height / origin.d
            };
        };
        const scripts = this.workspace.getTopBlocks(true).map(block => {
            const signature = block.type === 'procedures_definition' && block.getInputTargetBlock('custom_block');
            return box('script', signature ? signature.getProcCode() : block.type, block.getSvgRoot());
        });
        const comments = [...this.workspace.getParentSvg().querySelectorAll('.blocklyComment')].map(comment => {
            const frame = comment.querySelector(comment.matches('.blocklyCollapsed') ?
                '.blocklyCommentTopbarBackground' : '.blocklyCommentHighlight');
            return box('comment', comment.querySelector('textarea').value, frame);
        });
        return [...scripts, ...comments];
    }

    // Brings a rectangle to the top left, as large as fits. Returns what it covers on the page.
    async show({x, y, width, height, zoom}) {
        const area = this.workspace.getParentSvg().getBoundingClientRect();
        const palette = document.querySelector('.blocklyFlyout').getBoundingClientRect();
        const room = {width: area.right - palette.right, height: area.height};
        const fitting = Math.min((room.width - 5 * MARGIN) / width, (room.height - 2 * MARGIN) / height);
        this.workspace.setScale(zoom ?? Math.min(1, fitting));
        const {scale} = this.workspace;
        const canvas = this.workspace.getCanvas().getScreenCTM();
        this.workspace.scroll(
            this.workspace.scrollX + palette.right + MARGIN - (canvas.e + x * scale),
            this.workspace.scrollY + area.top + MARGIN - (canvas.f + y * scale));
        await settle();
        const moved = this.workspace.getCanvas().getScreenCTM(); // scrolling stops at the edges
        const left = Math.max(palette.right, moved.e + x * scale - MARGIN);
        const top = Math.max(area.top, moved.f + y * scale - MARGIN);
        return {
            x: left,
            y: top,
            width: Math.min(width * scale + 2 * MARGIN, area.right - left),
            height: Math.min(height * scale + 2 * MARGIN, area.bottom - top)
        };
    }

    async idle() {
        await settle();
        await until(() => this.vm.runtime.threads.every(thread => thread.updateMonitor));
        await settle();
    }
}

window.driver = new EditorDriver();
