// Judges the report in each frame of the page that loads this, and leaves the outcome as its text.
'use strict';

function luminance(colour) {
    const [r, g, b] = colour.match(/[\d.]+/g).map(part => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function contrast(a, b) { return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05); }

function judge(view) {
    const page = view.document;
    const all = (selector, within = page) => [...within.querySelectorAll(selector)];
    const style = element => view.getComputedStyle(element);
    const box = element => element.getBoundingClientRect();
    const backdrop = element => style(element).backgroundColor.startsWith('rgba')
                                    ? backdrop(element.parentElement)
                                    : luminance(style(element).backgroundColor);
    const ink = element =>
        luminance(element.tagName === 'text' ? style(element).fill : style(element).color);
    const hasText =
        element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim());
    const each = (list, test) => list.length > 0 && list.every(test);
    const distinct = list => list.length > 1 && new Set(list).size === list.length;
    all('details').forEach(details => details.open = true);

    const texts = all('main *').filter(hasText);
    const checks = {
        'opens with what failed and what won' :
            all('h2').map(heading => heading.textContent).join().replace('What is slower,', '') ===
                'What failed,What won,Ablation,Sweeps,Cases,The machine and the build',
        'needs nothing else' : all('script, img, link, iframe, [src]').length === 0 &&
                                   view.performance.getEntriesByType('resource').length === 0,
        'keeps markup as text' : [ '#failed', '#ablation', '.sweep .legend', 'td' ].every(
            selector => all(selector).some(part => part.textContent.includes(
                                               '<img src=x onerror=alert(1)>&amp;"</pre>\\x1b'))),
        'fits the width' : page.documentElement.scrollWidth <= page.documentElement.clientWidth,
        'has legible text' :
            each(texts, element => contrast(ink(element), backdrop(element)) >= 4.5 &&
                                   parseFloat(style(element).fontSize) >= 11),
        'gives its charts room' : each(all('.plot, .curve > svg'), plot => box(plot).width >= 180),
        'puts each estimate on its interval' :
            each(all('.estimate'),
                 dot => {
                     const bar = box(dot.previousElementSibling);
                     const middle = box(dot).left + box(dot).width / 2;
                     return bar.height > 0 && middle >= bar.left - 1 && middle <= bar.right + 1;
                 }),
        'draws distributions' : each(all('.bin'), bin => box(bin).width > 1 && box(bin).height > 1),
        'tells curves apart without colour' :
            distinct(all('.key path').map(mark => mark.getAttribute('d'))) &&
                distinct(all('.key line').map(line => style(line).strokeDasharray)),
        'tells phases apart without colour' :
            distinct(all('.part', all('.legend:has(.part)')[0])
                         .map(part => style(part).backgroundImage.replace(/rgb\(.*?\)/g, ''))),
        'shows counts and how to repeat' :
            page.body.textContent.includes('Counts per pass') &&
                each(all('section[id^=case]'),
                     section => section.lastElementChild.textContent.includes('--variants')),
    };
    const faults = Object.keys(checks).filter(name => !checks[name]).map(name => `not: ${name}`);
    return `${view.innerWidth} ${backdrop(page.body) < 0.2 ? 'dark' : 'light'}: ${
        faults.join(', ') || 'fine'}`;
}

window.onload = () => {
    const outcomes =
        [...document.querySelectorAll('iframe') ].map(frame => judge(frame.contentWindow));
    document.body.textContent = outcomes.join('; ');
};
