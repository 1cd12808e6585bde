package java.tracelode;

/** Finds the route from an open call to a starting method, looking at the stack only once for each kind of case. */
final class Routes {
    private static final int BUCKET_BITS = 16;
    /** Not locked: entries are immutable, and one that a race loses is found again. */
    private static final Known[] BUCKETS = new Known[1 << BUCKET_BITS];

    private Routes() {
    }

    static Route find(Frame caller, TracedMethod callee, Object receiver) {
        if (!mayBeTarget(caller, callee, receiver)) {
            return Route.INDIRECT;
        }
        int callSite = caller.firstSite + caller.pendingCall;
        String calledClass = className(caller.receiver);
        String receiverClass = className(receiver);
        int bucket = (callSite * 31 + callee.firstSite) * 0x9E3779B9 >>> Integer.SIZE - BUCKET_BITS;
        for (Known known = BUCKETS[bucket]; known != null; known = known.next) {
            if (known.callSite == callSite && known.callee == callee
                && known.calledClass == calledClass && known.receiverClass == receiverClass) {
                return known.route;
            }
        }
        Route route = NativeStack.route(caller, callee);
        if (route == null) {
            return Route.INDIRECT;
        }
        BUCKETS[bucket] = new Known(callSite, callee, calledClass, receiverClass, route, BUCKETS[bucket]);
        return route;
    }

    private static boolean mayBeTarget(Frame caller, TracedMethod callee, Object receiver) {
        boolean fits = callee.isConstructor
            ? caller.offersId : caller.receiver == receiver && caller.call().names(callee);
        return fits || caller.receiver != null && caller.receiver.getClass().isSynthetic();
    }

    /** A class keeps one string as its name. Holding that, and not the class, lets the class be unloaded. */
    private static String className(Object object) {
        return object == null ? null : object.getClass().getName();
    }

    private static final class Known {
        final int callSite;
        final TracedMethod callee;
        final String calledClass;
        final String receiverClass;
        final Route route;
        final Known next;

        Known(int callSite, TracedMethod callee, String calledClass, String receiverClass, Route route, Known next) {
            this.callSite = callSite;
            this.callee = callee;
            this.calledClass = calledClass;
            this.receiverClass = receiverClass;
            this.route = route;
            this.next = next;
        }
    }
}
