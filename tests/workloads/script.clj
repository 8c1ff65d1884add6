;; Forms that make Clojure define classes, reflect, and use threads and its persistent collections.
(require '[clojure.string :as string])

(defprotocol Shape (area [shape]))
(defrecord Square [side] Shape (area [_] (* side side)))
(deftype Circle [radius] Shape (area [_] (* 22/7 radius radius)))
(println (map area [(->Square 3) (Circle. 2) (reify Shape (area [_] 0.5))]))

(defmulti describe class)
(defmethod describe Number [n] (str "number " n))
(defmethod describe :default [x] (str "other " (pr-str x)))
(println (map describe [1N "two" :three]))

(defmacro unless [test & body] `(when-not ~test ~@body))
(unless false (println (reduce *' (range 1 31))))

(defn collatz [n] (loop [n n steps 0] (if (= n 1) steps (recur (if (even? n) (quot n 2) (inc (* 3 n))) (inc steps)))))
(println (apply max-key second (pmap (juxt identity collatz) (range 1 10000))))
(println (into (sorted-map) (frequencies (map #(mod (* % %) 11) (range 100000)))))

(let [accounts (mapv ref (repeat 4 100))
      move (fn [from] (dotimes [_ 200] (dosync (alter (accounts from) dec) (alter (accounts 0) inc))))]
  (run! deref (mapv #(future (move %)) (range 4)))
  (println (map deref accounts)))

(println (str (proxy [Object] [] (toString [] (string/upper-case "a proxy")))))
(println (try (.substring (identity "abc") 5) (catch Exception thrown (.getMessage thrown))))
(shutdown-agents)
