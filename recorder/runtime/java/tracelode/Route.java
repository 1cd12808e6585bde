package java.tracelode;

/** How control got from an open call to a method that starts. */
enum Route {
    /** The method is the call's target. */
    DIRECT(TracedMethod.ENTER),
    /** Only the proxy of a lambda lies between. */
    LAMBDA(TracedMethod.FORWARD),
    /** Only unrecorded constructors of the same object lie between. */
    CONSTRUCTOR_CHAIN(TracedMethod.CALLBACK),
    /** Any other way. */
    INDIRECT(TracedMethod.CALLBACK);

    /** The site that announces such a start. */
    final int site;

    Route(int site) {
        this.site = site;
    }
}
