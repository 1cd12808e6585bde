package java.tracelode;

/** Writes the start of a method: how it was reached, and which objects it got. */
final class Starts {
    private Starts() {
    }

    /** Stages the start and the receiver. Returns null if the thread is deeper than a trace may be. */
    static Frame begin(ThreadLog log, Object receiver, int methodNumber) {
        TracedMethod method = TracedMethod.numbered(methodNumber);
        Route route = routeTo(method, receiver, log);
        Frame caller = log.top();
        Frame frame = log.above(caller);
        if (frame == null) {
            return null;
        }
        frame.methodNumber = methodNumber;
        frame.firstSite = method.firstSite;
        frame.isChained = method.isConstructor && route == Route.DIRECT && caller.call().isChained;
        frame.pendingCall = Frame.NO_CALL;
        frame.offersId = false;

        log.beginRecords(1 + method.parameterCount);
        log.stage(method.firstSite + (caller.depth == 0 ? TracedMethod.ENTER : route.site));
        if (method.isConstructor) {
            boolean fillsCallersObject = caller.offersId && route != Route.INDIRECT;
            frame.self = fillsCallersObject ? caller.constructing : log.drawId();
            caller.offersId &= !fillsCallersObject;
            log.stage(method.firstSite + TracedMethod.FIRST_PARAMETER, frame.self);
        } else if (!method.isStatic) {
            stageParameter(receiver, frame, TracedMethod.FIRST_PARAMETER);
        }
        if (route.site != TracedMethod.CALLBACK) {
            caller.pendingCall = Frame.NO_CALL;
            caller.receiver = null;
        }
        return frame;
    }

    static void stageParameter(Object object, Frame frame, int site) {
        ThreadLog log = frame.log;
        Frame caller = log.top();
        // An unrecorded constructor can hand out its object before the object has been tied to its id.
        if (caller.offersId && object != null && caller.call().couldConstruct(object)) {
            caller.offersId = ObjectIds.putIfAbsent(object, caller.constructing) != caller.constructing;
        }
        log.stage(frame.firstSite + site, log.idOf(object));
    }

    private static Route routeTo(TracedMethod method, Object receiver, ThreadLog log) {
        while (true) {
            Frame caller = log.top();
            if (caller.pendingCall == Frame.NO_CALL) {
                return Route.INDIRECT;
            }
            Route route = Routes.find(caller, method, receiver);
            // No handler may cover super(...), so a constructor dies unseen if an unrecorded parent throws.
            if (route == Route.DIRECT || !caller.call().isChained || NativeStack.holds(caller)) {
                return route;
            }
            log.unwind(caller);
        }
    }
}
