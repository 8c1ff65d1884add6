(def orders
  (mapv (fn [index] {:customer (str "customer " (mod index 50)) :count (inc (mod index 7)) :cents (+ 99 index)})
        (range 2000)))

(defn total [order] (* (:count order) (:cents order)))

(defn steps [number]
  (count (take-while #(not= % 1) (iterate #(if (even? %) (quot % 2) (inc (* 3 %))) number))))

(Steady/repeat
  (fn []
    (let [sales (->> orders (filter #(> (:count %) 1)) (group-by :customer) vals (map #(reduce + (map total %))))]
      (+ (apply max sales) (reduce + (map steps (range 1 1001)))))))
