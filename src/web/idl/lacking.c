/* The members that Chromium's interfaces have and gyre's lack. Each is absent, so that a test with
 * `in` finds the program's fallback. Reading or setting one leaves a note. */
#include "base/map.h"
#include "web/idl/missing.h"

/* Each name has a space on both sides. */
static const struct {
    const char *interface, *names;
} lacking[] = {
    {"AnimationEvent", " animation pseudoTarget "},
    {"Blob", " textStream "},
    {"CSSStyleDeclaration", " cssFloat parentRule "},
    {"CompositionEvent", " initCompositionEvent "},
    {"Document",
     " activeViewTransition adoptedStyleSheets alinkColor anchors applets ariaNotify bgColor "
     "captureEvents caretPositionFromPoint caretRangeFromPoint clear createExpression "
     "createNSResolver customElementRegistry designMode dir domain elementsFromPoint embeds "
     "exitFullscreen exitPictureInPicture exitPointerLock featurePolicy fgColor "
     "fragmentDirective fullscreen fullscreenElement fullscreenEnabled getSelection "
     "hasStorageAccess hasUnpartitionedCookieAccess lastModified linkColor moveBefore "
     "pictureInPictureElement pictureInPictureEnabled plugins pointerLockElement prerendering "
     "queryCommandEnabled queryCommandIndeterm queryCommandState queryCommandSupported "
     "queryCommandValue releaseEvents requestStorageAccess rootElement startViewTransition "
     "timeline vlinkColor wasDiscarded xmlEncoding xmlStandalone xmlVersion "},
    {"DocumentFragment", " moveBefore "},
    {"Element",
     " aria* activeViewTransition assignedSlot checkVisibility computedStyleMap currentCSSZoom "
     "customElementRegistry elementTiming getHTML hasPointerCapture moveBefore part pseudo "
     "releasePointerCapture requestPointerLock scrollIntoViewIfNeeded setHTML setHTMLUnsafe "
     "setPointerCapture startViewTransition "},
    {"File", " lastModifiedDate "},
    {"HTMLAnchorElement",
     " charset coords hrefTranslate hreflang interestForElement password ping referrerPolicy "
     "rev shape type username "},
    {"HTMLBRElement", " clear "},
    {"HTMLBodyElement", " aLink background bgColor link text vLink "},
    {"HTMLButtonElement",
     " command commandForElement formAction formEnctype formMethod formNoValidate formTarget "
     "interestForElement labels popoverTargetAction popoverTargetElement validationMessage "
     "validity willValidate "},
    {"HTMLCanvasElement", " captureStream toBlob transferControlToOffscreen "},
    {"HTMLDListElement", " compact "},
    {"HTMLDataListElement", " options "},
    {"HTMLDialogElement", " closedBy requestClose "},
    {"HTMLDivElement", " align "},
    {"HTMLElement",
     " attributeStyleMap autocapitalize autocorrect draggable editContext enterKeyHint "
     "focusGroup focusGroupStart hidePopover isContentEditable outerText popover spellcheck "
     "togglePopover translate virtualKeyboardPolicy writingSuggestions "},
    {"HTMLEmbedElement", " align getSVGDocument height name width "},
    {"HTMLFieldSetElement", " elements labels type validationMessage validity willValidate "},
    {"HTMLFontElement", " color face size "},
    {"HTMLFormElement", " acceptCharset autocomplete encoding enctype rel relList "},
    {"HTMLFrameSetElement", " cols rows "},
    {"HTMLHRElement", " align color noShade size width "},
    {"HTMLHeadingElement", " align "},
    {"HTMLHtmlElement", " version "},
    {"HTMLIFrameElement",
     " align allowFullscreen allowPaymentRequest credentialless csp featurePolicy frameBorder "
     "getSVGDocument longDesc marginHeight marginWidth referrerPolicy scrolling "},
    {"HTMLImageElement",
     " align border decoding fetchPriority hspace isMap longDesc lowsrc referrerPolicy sizes "
     "useMap vspace x y "},
    {"HTMLInputElement",
     " align createValueRange dirName files formAction formEnctype formMethod formNoValidate "
     "formTarget height incremental labels list popoverTargetAction popoverTargetElement "
     "selectionDirection setRangeText showPicker size src stepDown stepUp useMap "
     "validationMessage validity valueAsDate width willValidate "},
    {"HTMLLIElement", " type value "},
    {"HTMLLabelElement", " form "},
    {"HTMLLegendElement", " align form "},
    {"HTMLLinkElement",
     " blocking charset disabled fetchPriority hreflang imageSizes imageSrcset integrity "
     "referrerPolicy rev sizes target "},
    {"HTMLMapElement", " areas "},
    {"HTMLMediaElement",
     " HAVE_CURRENT_DATA HAVE_ENOUGH_DATA HAVE_FUTURE_DATA HAVE_METADATA HAVE_NOTHING "
     "NETWORK_EMPTY NETWORK_IDLE NETWORK_LOADING NETWORK_NO_SOURCE addTextTrack buffered "
     "canPlayType captureStream controlsList crossOrigin currentSrc currentTime defaultMuted "
     "defaultPlaybackRate disableRemotePlayback duration ended error loading muted "
     "networkState paused playbackRate played preload preservesPitch readyState remote "
     "seekable seeking setSinkId sinkId srcObject textTracks volume "},
    {"HTMLMenuElement", " compact "},
    {"HTMLMetaElement", " scheme "},
    {"HTMLMeterElement", " high labels low optimum "},
    {"HTMLOListElement", " compact reversed "},
    {"HTMLObjectElement",
     " align archive border checkValidity code codeBase codeType contentDocument contentWindow "
     "data declare form getSVGDocument height hspace reportValidity setCustomValidity standby "
     "useMap validationMessage validity vspace width willValidate "},
    {"HTMLOptionElement", " form "},
    {"HTMLOutputElement",
     " checkValidity defaultValue form htmlFor labels reportValidity setCustomValidity type "
     "validationMessage validity willValidate "},
    {"HTMLParagraphElement", " align "},
    {"HTMLPreElement", " width "},
    {"HTMLProgressElement", " labels position "},
    {"HTMLScriptElement", " blocking fetchPriority referrerPolicy "},
    {"HTMLSelectElement",
     " autocomplete labels namedItem showPicker size validationMessage validity willValidate "},
    {"HTMLSlotElement", " assign assignedElements assignedNodes "},
    {"HTMLSourceElement", " height sizes width "},
    {"HTMLStyleElement", " blocking disabled "},
    {"HTMLTableCaptionElement", " align "},
    {"HTMLTableCellElement",
     " abbr align axis bgColor cellIndex ch chOff headers height noWrap scope vAlign width "},
    {"HTMLTableColElement", " align ch chOff span vAlign width "},
    {"HTMLTableElement",
     " align bgColor border caption cellPadding cellSpacing createCaption createTBody "
     "createTFoot createTHead deleteCaption deleteRow deleteTFoot deleteTHead frame rules "
     "summary tFoot tHead width "},
    {"HTMLTableRowElement", " align bgColor ch chOff deleteCell rowIndex sectionRowIndex vAlign "},
    {"HTMLTableSectionElement", " align ch chOff deleteRow vAlign "},
    {"HTMLTemplateElement",
     " htmlFor shadowRootClonable shadowRootCustomElementRegistry shadowRootDelegatesFocus "
     "shadowRootMode shadowRootReferenceTarget shadowRootSerializable shadowRootSlotAssignment "},
    {"HTMLTextAreaElement",
     " cols createValueRange dirName labels rows selectionDirection setRangeText textLength "
     "validationMessage validity willValidate wrap "},
    {"HTMLTrackElement",
     " ERROR LOADED LOADING NONE default kind label readyState src srclang track "},
    {"HTMLUListElement", " compact type "},
    {"HTMLVideoElement",
     " cancelVideoFrameCallback disablePictureInPicture getVideoPlaybackQuality height "
     "playsInline poster requestPictureInPicture requestVideoFrameCallback videoHeight "
     "videoWidth width "},
    {"InputEvent", " dataTransfer getTargetRanges "},
    {"Location", " ancestorOrigins "},
    {"MathMLElement", " attributeStyleMap focusGroup focusGroupStart "},
    {"MessageEvent", " userActivation "},
    {"MouseEvent", " layerX layerY "},
    {"Navigator",
     " clipboard connection deviceMemory doNotTrack geolocation getGamepads ink javaEnabled "
     "locks mediaCapabilities mediaDevices mediaSession mimeTypes pdfViewerEnabled permissions "
     "plugins productSub sendBeacon serviceWorker share userActivation userAgentData vendorSub "
     "vibrate webdriver windowControlsOverlay "},
    {"Performance",
     " clearResourceTimings eventCounts eventLoopUtilization interactionCount "
     "markResourceTiming memory navigation nodeTiming setResourceTimingBufferSize timerify "
     "timing "},
    {"PointerEvent", " altitudeAngle azimuthAngle getPredictedEvents height persistentDeviceId "
                     "tangentialPressure tiltX tiltY twist width "},
    {"PopStateEvent", " hasUAVisualTransition "},
    {"Range", " expand getBoundingClientRect getClientRects "},
    {"Request", " duplex isHistoryNavigation isReloadNavigation targetAddressSpace textStream "},
    {"Response", " textStream "},
    {"SVGElement",
     " attributeStyleMap focusGroup focusGroupStart ownerSVGElement viewportElement "},
    {"SVGSVGElement",
     " SVG_ZOOMANDPAN_DISABLE SVG_ZOOMANDPAN_MAGNIFY SVG_ZOOMANDPAN_UNKNOWN animationsPaused "
     "checkEnclosure checkIntersection createSVGAngle createSVGLength createSVGMatrix "
     "createSVGNumber createSVGPoint createSVGRect createSVGTransform "
     "createSVGTransformFromMatrix currentScale currentTranslate deselectAll forceRedraw "
     "getCurrentTime getElementById getEnclosureList getIntersectionList height "
     "pauseAnimations preserveAspectRatio setCurrentTime suspendRedraw unpauseAnimations "
     "unsuspendRedraw unsuspendRedrawAll viewBox width x y zoomAndPan "},
    {"Screen", " availLeft availTop colorDepth orientation pixelDepth "},
    {"StorageEvent", " initStorageEvent "},
    {"Text", " assignedSlot "},
    {"ToggleEvent", " source "},
    {"TransitionEvent", " animation pseudoTarget "},
    {"UIEvent", " pseudoTarget sourceCapabilities "},
    {"WheelEvent", " momentum wheelDelta wheelDeltaX "
                   "wheelDeltaY "},
};

static bool lacks(const gyre_js_interface *interface, const char *name) {
    if (strncmp(name, "aria", strlen("aria")) == 0) name = "aria*";
    for (size_t i = 0; i < GYRE_COUNT(lacking); i++)
        if (strcmp(lacking[i].interface, interface->name) == 0)
            return gyre_web_is_listed(lacking[i].names, name, strlen(name));
    return false;
}

static void free_cleared(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), state);
}

void gyre_web_note_if_lacking(gyre_js_object *object, const char *name) {
    static const gyre_js_state_type cleared_type = {sizeof(gyre_map), NULL, free_cleared};
    if (*name == '_' || *name == '$') return;
    JSContext *ctx = object->ctx;
    const char *kind = object->interface->name;
    gyre_map *cleared = gyre_js_state(ctx, &cleared_type);
    uint64_t key = gyre_hash(gyre_hash(0, kind, strlen(kind)), name, strlen(name));
    if (gyre_map_get(cleared, key)) return;
    const gyre_js_interface *owner = object->interface;
    while (owner && !lacks(owner, name)) owner = owner->parent;
    if (owner)
        gyre_web_note_lacking(ctx, owner->name, name);
    else
        gyre_map_set(gyre_js_allocator(ctx), cleared, key, cleared);
}
