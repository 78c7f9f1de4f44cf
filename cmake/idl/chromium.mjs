// What Chromium has beyond the standards' IDL, and gyre lacks. Names with a vendor's prefix need no listing.
// tests/dom/exact.test.mjs says when one is missing.

/** @type {Record<string, string>} */
const names = {
  Window: `chrome find offscreenBuffering styleMedia CSPViolationReportBody CSSPositionValue DOMError FeaturePolicy
    IntegrityViolationReportBody InterestEvent MediaStreamEvent MediaStreamTrackGenerator MediaStreamTrackProcessor
    NodeRange OpaqueRange ReportBody TimelineTrigger TimelineTriggerRange TimelineTriggerRangeList
    VirtualKeyboardGeometryChangeEvent WebSocketError WebSocketStream onsearch`,
  GlobalEventHandlers: 'oncontentvisibilityautostatechange onmousewheel onscrollsnapchange onscrollsnapchanging',
  HTMLOrSVGOrMathMLElement: 'focusGroup focusGroupStart',
  AnimationEvent: 'pseudoTarget',
  CSSStyleDeclaration: 'cssFloat',
  Document: `caretRangeFromPoint featurePolicy xmlEncoding xmlStandalone xmlVersion onbeforecopy onbeforecut
    onbeforepaste onsearch`,
  Element: 'ariaActionsElements scrollIntoViewIfNeeded onbeforecopy onbeforecut onbeforepaste onsearch',
  ElementInternals: 'ariaActionsElements',
  File: 'lastModifiedDate',
  HTMLAnchorElement: 'hrefTranslate interestForElement',
  HTMLAreaElement: 'interestForElement',
  HTMLButtonElement: 'interestForElement',
  HTMLIFrameElement: 'allowPaymentRequest featurePolicy',
  HTMLInputElement: 'createValueRange incremental',
  HTMLMediaElement: 'controlsList',
  HTMLTemplateElement: 'shadowRootReferenceTarget',
  HTMLTextAreaElement: 'createValueRange',
  IDBVersionChangeEvent: 'dataLoss dataLossMessage',
  MessageEvent: 'userActivation',
  Navigator: 'doNotTrack',
  Performance: 'memory eventLoopUtilization nodeTiming timerify markResourceTiming',
  Range: 'expand',
  SVGSVGElement: 'zoomAndPan',
  SVGScriptElement: 'async',
  Screen: 'availLeft availTop',
  ShadowRoot: 'elementFromPoint elementsFromPoint getSelection referenceTarget',
  TransitionEvent: 'pseudoTarget',
  UIEvent: 'pseudoTarget',
  WheelEvent: 'wheelDelta wheelDeltaX wheelDeltaY',
};

/** The same as partial interfaces. Only the names matter. */
export const chromiumIdl = Object.entries(names)
  .map(
    ([owner, list]) =>
      `partial interface ${owner} {${list.replace(/\w+/g, '[Replaceable] readonly attribute any _$&;')}};`,
  )
  .join('\n');
